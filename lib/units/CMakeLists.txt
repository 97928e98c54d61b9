scalyc_library(units)
