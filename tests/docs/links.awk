# In the Markdown files given, each relative link must lead to a file, and to a heading if it names one.

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why
  failed = 1
}

# As GitHub makes it.
function anchor_of(heading) {
  sub(/^#+ /, "", heading)
  gsub(/[^A-Za-z0-9 _-]/, "", heading)
  gsub(/ /, "-", heading)
  return tolower(heading)
}

function has_anchor(path, anchor,    line, fenced, found) {
  while ((getline line < path) > 0) {
    if (line ~ /^ *```/) fenced = !fenced
    if (!fenced && line ~ /^#+ / && anchor_of(line) == anchor) found = 1
  }
  close(path)
  return found
}

function check_link(target,    parts, path) {
  split(target, parts, "#")
  path = FILENAME
  if (parts[1] != "") sub(/[^\/]*$/, parts[1], path)
  if (system("test -e '" path "'") != 0) {
    refuse("there is no file " parts[1])
  } else if (parts[2] != "" && !has_anchor(path, parts[2])) {
    refuse("there is no heading " target)
  }
}

/^ *```/ { inside = !inside }

!inside {
  rest = $0
  gsub(/`[^`]*`/, "", rest)
  while (match(rest, /\]\([^)]*\)/)) {
    target = substr(rest, RSTART + 2, RLENGTH - 3)
    rest = substr(rest, RSTART + RLENGTH)
    if (target !~ /^[a-z]+:/) check_link(target)
  }
}

END { exit failed }
