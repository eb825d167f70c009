module testcritic/tool

go 1.22
