scalyc_library(syntax scalyc_support)
