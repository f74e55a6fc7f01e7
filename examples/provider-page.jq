# See provider-page.sh. The input is an array of results documents.

def cell: tostring | gsub("\\s+"; " ") | gsub("\\|"; "\\|") | gsub("<"; "&lt;");
def row: "| " + (map(cell) | join(" | ")) + " |";
def table($headings; $rows): ($headings | row), ($headings | map("---") | row), ($rows[] | row), "";

def case($id): first(.cases[] | select(.id == $id)) // {};
def count($verdict): [.cases[] | select(.verdict == $verdict)] | length;

# What a case observed, or else why it could not tell.
def seen($id; $key):
    case($id)
    | if .verdict == "known" or .verdict == "fail" then .kind
      elif .verdict == "pass" then .observed[$key] // "ok"
      else "-" end
    | gsub(","; ", ");

def threshold:
    case("rendezvous/threshold")
    | if .verdict == "pass" then .measures.threshold.size // "none" else "-" end;

def flood_mebibytes:
    case("rendezvous/flood[tag=7,size=1KiB]").measures
    | if .flooded.rss then (.flooded.rss - .before.rss) / 1048576 | round else "-" end;

def has_cache:
    case("mr-cache/reuse-hits[size=1MiB]")
    | if .verdict == "pass" then "yes" elif .verdict == "skip" then "no" else .kind // "-" end;

def whole: if (.cases | length) < .total then error("the run of \(.started) was cut short") else . end;

[.[] | whole | .libfabric as $version | .cases[] | .name = "`\(.provider)` \($version)"] as $cases
| [reduce $cases[].name as $name ([]; if index([$name]) then . else . + [$name] end) | .[] as $name
   | {name: $name, cases: [$cases[] | select(.name == $name)]}] as $providers
| ([.[].defects[]] | unique_by(.id)) as $defects

| "# What providers do", "",
  "`examples/provider-page.sh` makes this page from the results of the scenario library, one run for",
  "each row. A provider that is not listed has not been run. `-` means that the case was skipped, and",
  "a kind of failure, such as `hang`, that it met a defect.", "",

  "## Verdicts", "",
  table(["provider", "pass", "known", "skip", "fail"];
        [$providers[] | [.name, count("pass"), count("known"), count("skip"), count("fail")]]),

  "## Messages", "",
  "The threshold is the smallest send, in bytes, that waits for its receive; `none` means none up to",
  "16 MiB. The flood is the receiver's growth, in MiB, while 3,000 messages of 1 KiB are sent to it",
  "unasked; a provider that pushes back takes fewer of them.", "",
  table(["provider", "threshold", "flood", "small truncation", "large truncation", "registration cache"];
        [$providers[] | [.name, threshold, flood_mebibytes,
                         seen("rendezvous/truncate-scattered[size=100]"; "short"),
                         seen("rendezvous/truncate-scattered[size=300000]"; "short"), has_cache]]),

  "## Cancelling", "",
  table(["provider", "`fi_cancel` of an unknown context", "a send of 1 MiB", "a matched receive of 16 MiB"];
        [$providers[] | [.name, seen("cancel/unknown-context"; "unknown.cancel"),
                         (seen("cancel/send[tag=7,size=1MiB]"; "out")
                          | if test("CANCELED") then "cancelled" elif test("ok") then "not cancelled" else . end),
                         seen("cancel/after-match[tag=7,size=16MiB]"; "in")]]),

  "## A peer that has been killed", "",
  "How each operation stands a fraction of a second later. `pending` means that nothing is reported.", "",
  table(["provider", "first send", "send of 8 bytes", "send of 8 MiB", "write", "a receive after a restart at its old address"];
        [$providers[] | [.name, seen("timeout/lost-before-contact[peer=killed,size=8]"; "out"),
                         seen("timeout/lost-receiver[peer=killed,size=8]"; "after"),
                         seen("timeout/lost-receiver[peer=killed,size=8MiB]"; "after"),
                         seen("timeout/lost-target[peer=killed,size=4MiB]"; "put"),
                         seen("timeout/peer-returns-unannounced[by=restart]"; "in")]]),

  "## Defects met", "",
  "`data/known.yaml` has the evidence and the range of versions for each.", "",
  table(["defect", "seen on", "what happens"];
        [$defects[] | .id as $id
         | [$cases[] | select(.defect == $id) | .name] as $names | select($names != [])
         | ["`\(.id)`", ($names | unique | join(", ")), .summary]])
