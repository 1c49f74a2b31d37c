include(FetchContent)
FetchContent_Declare(Understudy GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(Understudy)
