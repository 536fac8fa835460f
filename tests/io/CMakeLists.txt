foresail_test(io
  SOURCES address_test.cc files_test.cc trace_test.cc
  LINK foresail::io rapidcheck)
