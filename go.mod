module glimpse

go 1.26.8
