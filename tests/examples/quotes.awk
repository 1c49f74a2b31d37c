# In the Markdown files given, a code block that follows the line <!-- from: PATH --> must be a run
# of whole lines of that file. In the tutorial every block of C++ or CMake must have such a line.

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, start, why
  failed = 1
}

function text_of(path,    line, text) {
  while ((getline line < path) > 0) text = text line "\n"
  close(path)
  return text
}

/^<!-- from: [^ ]+ -->$/ { source = $3 }

/^```/ && !inside {
  inside = 1
  start = FNR
  block = ""
  if (source == "" && FILENAME ~ /tutorial/ && /^```(cpp|cmake)/) refuse("this code names no file")
  next
}

/^```/ {
  if (source != "" && !index("\n" text_of(source), "\n" block)) {
    refuse("this code is no longer in " source)
  }
  inside = 0
  source = ""
}

inside { block = block $0 "\n" }

END { exit failed }
