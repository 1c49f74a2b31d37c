understudy_test(base SOURCES memory_limits_test.cpp numa_test.cpp rolling_text_test.cpp LIBRARIES understudy_base)

understudy_test(file_system SOURCES file_system_test.cpp LIBRARIES understudy_base)
target_link_options(file_system_test PRIVATE LINKER:--wrap=fsync,--wrap=rename)
