// This must not compile.
#include <string>

#include "understudy/vertex_actor.hpp"

struct Chatty : understudy::VertexActor<int, std::string> {};
