module testcritic/instrumenter

go 1.22
