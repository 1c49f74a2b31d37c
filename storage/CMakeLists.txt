# libcurl is loaded at run time, so only its header is needed.
find_package(CURL REQUIRED)
understudy_folder(storage PUBLIC understudy_base PRIVATE fmt::fmt OpenSSL::Crypto ${CMAKE_DL_LIBS}
                  HEADERS Boost::headers CURL::libcurl nlohmann_json::nlohmann_json)
