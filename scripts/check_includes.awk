# Checks every #include in the files given against the layout. Paths start at the top folder.

BEGIN {
  # What each folder may include, besides itself, base/ and the public API.
  may["include"] = ""
  may["base"] = ""
  may["storage"] = ""
  may["messages"] = ""
  may["kernels"] = ""
  may["formats"] = "storage"
  may["persistence"] = "messages storage"
  may["actors"] = "messages persistence kernels storage"
  may["supervision"] = "actors " may["actors"]
  may["graph"] = "kernels formats"
  may["runs"] = "formats supervision " may["supervision"]
  may["reports"] = ""
  may["benchmarks"] = "runs reports formats actors kernels messages storage"
  may["cli"] = "runs reports formats benchmarks kernels storage"
  may["python"] = "cli actors supervision " may["cli"]
  may["jobs"] = ""
  may["examples"] = ""
  may["tests"] = "every folder"

  # The state machines do no I/O, so that the simulator can drive them. They include only these.
  only["supervision/core"] = "supervision/core messages/protocol base"
  only["actors/protocol"] = "actors/protocol messages/protocol base"

  # Like a user's code, the library's algorithms include only the public API.
  only["graph/algorithms"] = "graph/algorithms"

  # All files of these folders are in sub-folders.
  divided = "messages actors supervision runs"
}

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why
  failed = 1
}

function top_of(path) { return index(path, "/") ? substr(path, 1, index(path, "/") - 1) : "" }

function folder_of(path) {
  sub(/\/[^\/]*$/, "", path)
  return path
}

function is_among(word, words) { return index(" " words " ", " " word " ") }

# The standard library's headers have neither a folder nor an extension.
function is_standard(header) { return header ~ /^[a-z_]+$/ }

FNR == 1 {
  folder = top_of(FILENAME)
  if (!(folder in may)) refuse("this file is in no folder of the layout")
  subfolder = folder_of(FILENAME)
  if (is_among(subfolder, divided)) refuse("this file belongs in a sub-folder of " folder "/")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ && (folder in may) {
  match($0, /["<][^">]*/)
  quoted = substr($0, RSTART, 1) == "\""
  header = substr($0, RSTART + 1, RLENGTH - 1)
  target = top_of(header)

  if (header ~ /(^|\/)\.\.?\//) {
    refuse("name " header " by its path from the top folder")
  } else if (header ~ /^understudy\/detail\// && is_among(subfolder, "jobs graph/algorithms include/understudy/algorithms")) {
    refuse(subfolder "/ may use only the public API, not " header)
  } else if (target == "understudy" || (!quoted && is_standard(header))) {
    next
  } else if (folder == "include") {
    if (target != "thrust") refuse("a public header may not include " header)
  } else if (quoted && (subfolder in only)) {
    if (!is_among(folder_of(header), only[subfolder])) refuse(subfolder "/ may not include " header)
  } else if (target in may) {
    base = folder ~ /^(jobs|examples)$/ ? "" : "base"
    if (folder != "tests" && !is_among(target, folder " " base " " may[folder])) {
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
