scalyc_library(analysis scalyc_ir)
