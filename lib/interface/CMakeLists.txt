scalyc_library(interface scalyc_ir)
