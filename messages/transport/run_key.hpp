// The key that lets a process take part in a run.
#pragma once

#include <string>

namespace understudy::engine {

/// A new P-256 key and a certificate that it has signed itself, in PEM. Every process of the run
/// uses the certificate as its identity and as the only authority that it trusts.
std::string make_run_key();

}  // namespace understudy::engine
