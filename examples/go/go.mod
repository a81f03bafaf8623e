module khfs-example

go 1.19
