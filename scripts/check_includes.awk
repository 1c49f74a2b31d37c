# Checks every #include in the files given against the layout. Paths start at the top folder.

BEGIN {
  # What each folder may include, besides itself and the public API.
  may["include"] = ""
  may["messages"] = ""
  may["kernels"] = ""
  may["formats"] = ""
  may["persistence"] = "messages"
  may["actors"] = "messages persistence kernels"
  may["supervision"] = "actors " may["actors"]
  may["graph"] = "kernels formats"
  may["runs"] = "formats supervision " may["supervision"]
  may["reports"] = ""
  may["benchmarks"] = "runs reports formats actors messages"
  may["cli"] = "runs reports formats benchmarks messages"
  may["jobs"] = ""
  may["examples"] = ""
  may["tests"] = "every folder"
}

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why
  failed = 1
}

function top_of(path) { return index(path, "/") ? substr(path, 1, index(path, "/") - 1) : "" }

# The standard library's headers have neither a folder nor an extension.
function is_standard(header) { return header ~ /^[a-z_]+$/ }

FNR == 1 {
  folder = top_of(FILENAME)
  if (!(folder in may)) refuse("this file is in no folder of the layout")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ && (folder in may) {
  match($0, /["<][^">]*/)
  quoted = substr($0, RSTART, 1) == "\""
  header = substr($0, RSTART + 1, RLENGTH - 1)
  target = top_of(header)

  if (header ~ /(^|\/)\.\.?\//) {
    refuse("name " header " by its path from the top folder")
  } else if (target == "understudy" || (!quoted && is_standard(header))) {
    next
  } else if (folder == "include") {
    if (target != "thrust") refuse("a public header may not include " header)
  } else if (target in may) {
    if (folder != "tests" && target != folder && !index(" " may[folder] " ", " " target " ")) {
      refuse(folder "/ may not include " header)
    }
  } else if (folder == "jobs" && quoted && target == "") {
    next  # Like a user's, these files have no path to the top folder, so they name their neighbours.
  } else if (folder ~ /^(jobs|examples)$/ && (folder == "jobs" || target ~ /^(caf|capnp|kj)$/)) {
    refuse(folder "/ may use only the public API, not " header)
  } else if (quoted && header !~ /\.capnp\.h$/ && folder != "examples") {
    refuse("name " header " by its path from the top folder")
  }
}

END { exit failed }
