scalyc_library(data scalyc_support)
