foresail_test(series
  SOURCES history_test.cc labels_test.cc time_test.cc
  LINK foresail::series rapidcheck)
