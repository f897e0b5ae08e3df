module glimpse/kernels/gen

go 1.26.8
