# Checks the blocks of code in the Markdown files given, and writes those that are to be run into
# the folder `scripts`, as PAGE.LINE.sh. What a `console` block shows goes into PAGE.LINE.shown.
#
#   a block after <!-- from: PATH -->       is a run of whole lines of that file, perhaps less indented
#   a block after <!-- not run: REASON -->  is sh or console, and left alone but for `./dev run`
#   a block after <!-- run by: PATH -->     is Python that this test takes from the page
#   sh                                      is run
#   console                                 its lines after `$ ` are run, and must print the others
#   text                                    is no code: a synopsis or some output

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, start, why
  failed = 1
}

function text_of(path,    line, text) {
  while ((getline line < path) > 0) text = text line "\n"
  close(path)
  return text
}

function is_quote_of(text,    indent, quote, i) {
  for (indent = ""; length(indent) <= 8; indent = indent "  ") {
    quote = "\n"
    for (i = 1; i <= count; ++i) quote = quote (lines[i] == "" ? "" : indent lines[i]) "\n"
    if (index("\n" text, quote)) return 1
  }
  return 0
}

function emit(ending, line,    page) {
  page = FILENAME
  sub(/.*\//, "", page)
  print line > sprintf("%s/%s.%04d.%s", scripts, page, start, ending)
}

function take_commands(    i, line, goes_on) {
  for (i = 1; i <= count; ++i) {
    line = lines[i]
    if (language == "console" && !goes_on && !sub(/^\$ /, "", line)) {
      if (!excused) emit("shown", line)
      continue
    }
    goes_on = line ~ /\\$/
    if (!excused || sub(/^\.\/dev run /, "understudy run ", line)) emit("sh", line)
  }
}

function check_block(    i, page) {
  if (source != "") {
    if (!is_quote_of(text_of(source))) refuse("this code is no longer in " source)
  } else if (runner != "") {
    page = FILENAME
    sub(/^\.\//, "", page)
    if (!index(text_of(runner), page)) refuse(runner " does not read this page")
  } else if (language == "sh" || language == "console") {
    take_commands()
  } else if (language == "text") {
    for (i = 1; i <= count; ++i) if (lines[i] ~ /^\$ /) refuse("a block with commands is `console`")
  } else if (language == "") {
    refuse("say what this block is: sh, console, text, or code from a file")
  } else {
    refuse("this code names no file; quote it from one that is compiled")
  }
}

/^ *```/ && !margin {
  margin = index($0, "`")
  language = substr($0, margin + 3)
  start = FNR
  count = 0
  source = split(before, words, " ") == 4 && words[2] == "from:" ? words[3] : ""
  runner = split(before, words, " ") == 5 && words[3] == "by:" ? words[4] : ""
  excused = before ~ /^ *<!-- not run: [^ ].* -->$/
  next
}

/^ *```/ {
  check_block()
  margin = 0
}

margin { lines[++count] = substr($0, margin) }

!margin && /^    / && before == "" {
  start = FNR
  refuse("put this block between fences")
}

{ before = $0 }

END {
  if (margin) refuse("this block never ends")
  exit failed
}
