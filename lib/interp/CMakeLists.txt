scalyc_library(interp scalyc_ir scalyc_host)
