module testcritic/probe

go 1.22
