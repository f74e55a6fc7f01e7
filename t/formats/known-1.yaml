# A site's list in the first released format, with every key that it had.

- id: site-wrong-status
  provider: [shm, "*;ofi_rxm"]
  versions: 1.11 -
  cases: ["list*[size=1|4KiB]"]
  kinds: [wrong-result, corrupt]
  message: [ended with ok instead of FI_ECANCELED, holds wrong data]
  flaky: true
  triggers: [truncation-lengths + rendezvous]
  summary: A receive succeeds where it should be cancelled.
  evidence: The vendor's ticket 17.

- provider: shm
  versions: all
  cases: other-kind
  kinds: wrong-result
  summary: An entry with only the keys that are required.
  evidence: The vendor's ticket 18.

- id: site-lost-receive
  provider: shm
  versions: all
  cases: [lonely]
  kinds: [timeout]
  message: "the receive of * did not complete"
  summary: A receive never completes.
  evidence: The vendor's ticket 19.
