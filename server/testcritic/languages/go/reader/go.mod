module testcritic/reader

go 1.22
