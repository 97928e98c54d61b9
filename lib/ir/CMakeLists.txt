scalyc_library(ir scalyc_support)
