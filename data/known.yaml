# Provider defects that the scenario library meets. The format is in fabdiag-known(5).
# An entry needs evidence: the faulty function in libfabric's source, or a reproducer that does
# not use fabdiag. Paths are those of libfabric's tree.

- id: shm-truncation-spins
  provider: shm
  versions: 1.15 - 2.6
  cases:
    - "rendezvous/truncate-early"
    - "rendezvous/truncate-gathered"
    - "rendezvous/truncate-len[size=1MiB]"
    - "rendezvous/truncate-next-in-flight[size=1MiB]"
    - "rendezvous/truncate-olen[size=1MiB]"
    - "rendezvous/truncate-scattered[size=300000]"
    - "rendezvous/truncate-status[size=$inject_size+1|1MiB]"
    - "rendezvous/truncate-then-next[size=1MiB]"
    - "rendezvous/truncate-to-nothing[size=256KiB]"
    - "rendezvous/truncate-with-next-behind"
  kinds: [hang]
  stage: steps
  call: [fi_cq_read, fi_trecv, fi_tsend]
  triggers: [long-truncation]
  summary: A message of over 4 KiB that is longer than its receive hangs the receiver.
  evidence: >-
    smr_progress_iov() in prov/shm/src/smr_progress.c asks for the whole message, whatever the
    receive's size. The copy loop, smr_cma_loop() in smr.h or from 1.20 cma_copy() in
    include/ofi_cma.h, goes on until it has that much, though a full buffer makes each call
    return 0. In 1.17 it holds the receiver's lock meanwhile, on which a sender then sticks.

- id: shm-truncation-lengths
  provider: shm
  versions: 1.17 - 2.6
  cases: ["rendezvous/truncate-len[size=64]", "rendezvous/truncate-olen[size=64]"]
  kinds: [wrong-result]
  step: wait
  got: [len 0, olen 0]
  triggers: [truncation-lengths]
  summary: A truncated receive reports 0 for both len and olen.
  evidence: >-
    smr_write_err_comp() in prov/shm/src/smr_comp.c zeroes the error entry and is given no lengths.

- id: shm-waiting-truncation-crashes
  provider: shm
  versions: 2.5 - 2.6
  cases: ["rendezvous/truncate-waiting"]
  kinds: [crash]
  step: recv
  call: fi_trecv
  got: "*SIGSEGV"
  triggers: [truncation + unexpected]
  summary: >-
    Truncating an inject-sized message that arrived before its receive crashes the receiver.
  evidence: >-
    smr_unexp_inject() in prov/shm/src/smr_progress.c saves the message for smr_copy_saved(). That
    takes a short copy for an unfinished segmented transfer, and writes through cmd_ctx->pend,
    which was never set.

- id: shm-negative-error
  provider: shm
  versions: 1.17 - 1.22
  cases: ["rendezvous/truncate-status[size=64]"]
  kinds: [wrong-result]
  step: wait
  expected: FI_ETRUNC
  got: -FI_ETRUNC
  triggers: [truncation-status]
  summary: A truncated receive's error code is negative.
  evidence: >-
    smr_start_common() in prov/shm/src/smr_progress.c hands the copy's -FI_ETRUNC to
    smr_write_err_comp(), which stores it in err as it is. 2.0 negates it.

- id: shm-mask-ignored-when-unexpected
  provider: shm
  versions: 1.17 - 1.18
  cases: [rendezvous/match-earliest, rendezvous/match-mask, rendezvous/match-tag-bits]
  kinds: [timeout, wrong-result]
  step: [recv, wait]
  operation: [either, late, none]
  got: [pending, "rank 0's send *"]
  message: ["the receive of * did not complete", matched out of order]
  triggers: [mask]
  summary: A receive's ignore mask is not applied to messages that arrived before it.
  evidence: >-
    smr_match_tagged() in prov/shm/src/smr_ep.c takes the mask from the queued entry. In the
    unexpected queue that is the message, for which smr_get_tag() sets none.

- id: shm-sends-complete-in-order
  provider: shm
  versions: 1.15 - 2.4
  cases:
    - "rendezvous/finish-out-of-order[first=1|2]"
    - rendezvous/one-address
    - "timeout/bystanders[size=1MiB]"
  kinds: [timeout]
  step: wait
  operation: [b, c, out]
  expected: ok
  got: pending
  message: did not complete, though the message has been received
  triggers: [send-overtaking]
  summary: >-
    A large send that has not been received holds up the completion of all later ones, to any peer.
  evidence: >-
    smr_progress_resp() in prov/shm/src/smr_progress.c reads the endpoint's one response queue
    from its head, and stops at the first entry that is still busy.

- id: shm-write-behind-large-blocks-next
  provider: shm
  versions: 1.15 - 2.4
  cases: ["rendezvous/overtake-after-access[by=write]"]
  kinds: [timeout]
  step: wait
  operation: behind
  expected: ok
  got: pending
  message: "did not complete; rank 0's send of * is pending"
  triggers: [rendezvous + overtaking + write]
  summary: >-
    Behind a large send that has not been received, a small write that asks for delivery blocks
    every later send to that peer.
  evidence: >-
    smr_select_proto() in prov/shm/src/smr_ep.c sends the write in segments, and
    smr_generic_sendmsg() answers -FI_EAGAIN until smr_progress_resp() has seen it end. That stops
    at the large send, which is ahead of it in the response queue.

- id: shm-segmented-send-blocks-next
  provider: shm
  versions: 1.17 - 1.18
  cases: ["rendezvous/reverse-order-no-cma[size=$inject_size+1|1MiB]"]
  kinds: [timeout]
  step: wait
  operation: second
  expected: ok
  got: pending
  summary: Without cross-memory attach, a large unexpected message blocks its sender's next one.
  evidence: >-
    smr_generic_sendmsg() in prov/shm/src/smr_msg.c answers -FI_EAGAIN while a segmented send to
    that peer is open, and the peer takes no segment before a receive matches (libfabric issue
    9143). From 1.19 smr_alloc_cmd_ctx() buffers the segments.

- id: shm-delivery-goes-by-segments
  provider: shm
  versions: 1.17
  cases: ["rendezvous/delivery-edges", "rendezvous/overtake-other-kinds[ahead=delivery]"]
  kinds: [timeout]
  step: wait
  operation: [in, out, behind]
  expected: [ok, ok or error]
  got: pending
  triggers: [completion-level + empty, completion-level + truncation, completion-level + overtaking]
  summary: >-
    A small send that asks for delivery never ends if it is empty, leaves its receive pending if
    it does not fit, and blocks the next send until it has a receive.
  evidence: >-
    smr_select_proto() in prov/shm/src/smr_ep.c sends it in segments. An empty segment is never
    freed, smr_progress_sar_list() completes a receive only once it has the whole size, and
    smr_generic_sendmsg() refuses other sends meanwhile.

- id: shm-empty-write-never-completes
  provider: shm
  versions: 1.17 - 1.18
  cases: ["rendezvous/rma-empty[by=write]"]
  kinds: [timeout]
  step: write
  expected: ok
  got: pending
  triggers: [empty-rma + write]
  summary: A write of 0 bytes that asks for delivery never completes.
  evidence: >-
    smr_format_sar() in prov/shm/src/smr_ep.c marks the empty segment as ready. With no bytes to
    copy, smr_try_progress_from_sar() at the target never marks it free, which the writer awaits.

- id: shm-full-receive-queue-enomem
  provider: shm
  versions: 1.17 - 1.18.1
  cases: [timeout/full-receive-queue]
  kinds: [wrong-result]
  step: recv
  expected: ok
  got: FI_ENOMEM
  summary: A full receive queue answers -FI_ENOMEM instead of -FI_EAGAIN.
  evidence: >-
    smr_generic_recv() in prov/shm/src/smr_msg.c returns -FI_ENOMEM when the fixed stack of
    receive entries is empty.

- id: shm-blocking-wait-never-expires
  provider: shm
  versions: 1.15 - 1.18.2
  cases: ["timeout/blocking-wait-expires[timeout=1ms|200ms]"]
  kinds: [hang]
  step: wait
  call: fi_cq_sread
  triggers: [block-expires]
  summary: fi_cq_sread ignores its timeout.
  evidence: >-
    util_wait_yield_run() in prov/util/src/util_wait.c, the only wait that shm has, loops until it
    is signalled and never reads its timeout. 1.19.0 and 1.20.0 have this too; 1.18.3, 1.19.1 and
    1.20.2 do not.

- id: shm-reads-closed-senders-buffer
  provider: shm
  versions: 1.17 - 2.6
  cases: ["timeout/lost-sender[peer=closed,size=1MiB]"]
  kinds: [corrupt]
  step: recv
  message: once its endpoint had closed
  triggers: [lost-long-sender + close]
  summary: >-
    A large message whose sender has closed its endpoint is received, with success, from memory
    that the sender has reused.
  evidence: >-
    smr_ep_close() in prov/shm/src/smr_ep.c does not withdraw the commands queued at its peers, and
    smr_progress_iov() in smr_progress.c copies from the sender's process without asking whether
    the endpoint still exists.

- id: shm-returned-peer-confuses-senders
  provider: shm
  versions: 1.17
  cases: ["timeout/peer-returns-to-two"]
  kinds: [corrupt]
  step: recv
  message: holds wrong data
  triggers: [reinsert]
  summary: >-
    An endpoint that is back at its old address can report a large message as received, with bytes
    that are not its sender's.
  evidence: >-
    On fi_av_remove, smr_unmap_from_endpoint() in prov/util/src/util_shm.c resets the peer's
    record of the connection, but not its own. smr_verify_peer() then skips the handshake, and sends
    under the number that the old endpoint gave it, which the new one may have given to another.

- id: shm-refused-write-never-completes
  provider: shm
  versions: 1.17
  cases:
    - "mr-cache/access-rights[by=write]"
    - "mr-cache/bounds*[by=write]"
    - mr-cache/bounds-far
    - mr-cache/dead-key
    - mr-cache/dead-key-after-remap
    - "mr-cache/local-rights[by=write]"
    - "mr-cache/rights-not-inherited[rights=fewer]"
  kinds: [timeout]
  step: wait
  operation: [denied, dead, put]
  expected: [error, ok or error]
  got: pending
  triggers: [refused-write]
  summary: A write that the target refuses never completes.
  evidence: >-
    When ofi_mr_map_verify() fails, smr_progress_cmd_rma() in prov/shm/src/smr_progress.c drops the
    command and returns without setting the status that the writer awaits.

- id: shm-refused-write-succeeds
  provider: shm
  versions: 2.6
  cases:
    - "mr-cache/access-rights[by=write]"
    - "mr-cache/bounds*[by=write]"
    - mr-cache/bounds-far
    - mr-cache/dead-key-after-remap
    - "mr-cache/local-rights[by=write]"
    - "mr-cache/rights-not-inherited[rights=fewer]"
  kinds: [wrong-result]
  step: wait
  expected: error
  got: ok
  triggers: [refused-write]
  summary: A write that the target refuses is reported as a success.
  evidence: >-
    When ofi_mr_map_verify() fails, smr_progress_cmd_rma() in prov/shm/src/smr_progress.c returns
    the command without SMR_OP_ERROR, the only sign of failure that smr_progress_return() reads.

- id: shm-refused-atomic-never-completes
  provider: shm
  versions: 1.15 - 2.4
  cases: [atomic/access-rights, atomic/bounds]
  kinds: [timeout]
  step: wait
  operation: denied
  expected: error
  got: pending
  triggers: [refused-atomic]
  summary: An atomic that the target refuses never completes.
  evidence: >-
    When the region's check fails, smr_progress_cmd_atomic() in prov/shm/src/smr_progress.c returns
    without setting the status that the initiator awaits.

- id: shm-refused-atomic-succeeds
  provider: shm
  versions: 2.5 - 2.6
  cases: [atomic/access-rights, atomic/bounds]
  kinds: [wrong-result]
  step: wait
  operation: denied
  expected: error
  got: ok
  triggers: [refused-atomic]
  summary: An atomic that the target refuses is reported as a success.
  evidence: >-
    When ofi_mr_map_verify() fails, smr_progress_cmd_atomic() in prov/shm/src/smr_progress.c jumps
    past the line that marks the command as failed, and returns it to the initiator.

- id: shm-delivered-atomic-frees-buffer-twice
  provider: shm
  versions: 1.15 - 2.4
  cases: [atomic/after-delivery]
  kinds: [corrupt]
  triggers: [plain-atomic + atomic-delivery]
  summary: After a plain atomic with FI_DELIVERY_COMPLETE, later operations get each other's data.
  evidence: >-
    In prov/shm/src/smr_progress.c, smr_progress_inject_atomic() frees the inject buffer of an
    atomic that fetches nothing, and smr_progress_resp_entry() frees it again when the response
    arrives.

- id: shm-lost-target-blocks-atomics
  provider: shm
  versions: 1.15 - 2.4
  cases: [atomic/lost-target]
  kinds: [timeout]
  step: wait
  operation: other
  expected: ok
  got: pending
  triggers: [atomic + kill]
  summary: After a fetch from a target that has died, no fetch from any other completes.
  evidence: >-
    An endpoint has one queue of responses for all its peers, and smr_progress_resp() in
    prov/shm/src/smr_progress.c stops at the first that is unanswered.

- id: shm-read-unchecked
  provider: shm
  versions: 1.17 - 2.6
  cases: ["mr-cache/*-rights[by=read]", "mr-cache/bounds[by=read]", "mr-cache/bounds-of-neighbours[by=read]"]
  kinds: [wrong-result]
  step: wait
  expected: error
  got: ok
  triggers: [refused-read]
  summary: A read succeeds whatever the region's bounds and access rights.
  evidence: >-
    With FI_MR_VIRT_ADDR and no RMA ordering, smr_rma_fast() in prov/shm/src/smr_rma.c copies
    straight from the target's address space and never looks at the key.

- id: srx-cancel-directed-crashes
  provider: [shm, "*;ofi_rxm"]
  versions: 2.0 - 2.6
  cases: ["cancel/kinds-of-receive[tag=none,kind=directed]"]
  kinds: [crash]
  step: cancel
  call: fi_cancel
  triggers: [cancel-untagged-directed]
  summary: Cancelling an untagged receive that names its source crashes the process.
  evidence: >-
    util_cancel_src() in prov/util/src/util_srx.c finds its context as if it were always given
    src_trecv_queues. Given src_recv_queues it computes a wrong address, and the error entry goes
    to a queue that is none.

- id: srx-directed-beside-wildcard-crashes
  provider: [shm, "*;ofi_rxm"]
  versions: 2.0 - 2.6
  cases: ["rendezvous/match-source-then-wildcard[tag=none]"]
  kinds: [crash]
  stage: steps
  call: fi_cq_read
  got: "*SIGSEGV"
  triggers: [untagged-directed]
  summary: >-
    An untagged message crashes its receiver if both a receive for its source and one for any
    source are posted.
  evidence: >-
    util_get_msg() in prov/util/src/util_srx.c applies container_of to the address of the wildcard
    queue's head instead of to the head, and uses what lies there as a receive.

- id: srx-directed-overtakes-wildcard
  provider: [shm, "*;ofi_rxm"]
  versions: 2.3 - 2.6
  cases: [rendezvous/match-wildcard-order]
  kinds: [wrong-result]
  step: recv
  expected: receives match in posting order
  triggers: [directed-behind-wildcard]
  summary: A tagged receive that names its source overtakes an earlier one for any source.
  evidence: >-
    util_get_tag() in prov/util/src/util_srx.c converts the wildcard queue's links to entries
    through peer_entry instead of s_entry. Since 2.3 the two are at different offsets, so it
    compares the wrong sequence number and tag.

- id: srx-min-multi-recv-ignored
  provider: [shm, "*;ofi_rxm"]
  versions: 2.0 - 2.6
  cases: ["rendezvous/multi-receive[size=24]"]
  kinds: [wrong-result]
  step: check
  got: $pool.messages is 1
  triggers: [multi]
  summary: FI_OPT_MIN_MULTI_RECV is accepted on an enabled endpoint, but has no effect.
  evidence: >-
    smr_ep_setopt() in prov/shm/src/smr_ep.c and rxm_ep_setopt() in prov/rxm/src/rxm_ep.c store
    the value in the endpoint, from where only fi_enable copies it to the receive queues.
    fi_endpoint(3) recommends setting it earlier, but guarantees it for receives posted afterwards.

- id: tcp-truncation-lengths
  provider: tcp
  versions: 1.18 - 2.6
  cases: [rendezvous/truncate-len, rendezvous/truncate-olen]
  kinds: [wrong-result]
  step: wait
  got: [len 0, olen 0]
  triggers: [truncation-lengths]
  summary: A truncated receive reports 0 for both len and olen.
  evidence: xnet_report_error() in prov/tcp/src/xnet_cq.c sets both to 0 in every error entry.

- id: tcp-empty-receive-never-truncates
  provider: tcp
  versions: 2.6
  cases: ["rendezvous/truncate-to-nothing[size=8]"]
  kinds: [timeout]
  step: wait
  operation: short
  expected: ok or error
  got: pending
  triggers: [empty + truncation]
  summary: A receive of 0 bytes never completes if a short message matches it.
  evidence: The program that `fabdiag report` writes for the case shows it with libfabric alone.

- id: tcp-untagged-source-ignored
  provider: tcp
  versions: 1.18 - 2.6
  cases: ["rendezvous/match-source[tag=none]"]
  kinds: [wrong-result]
  operation: from-two
  expected: a message that it allows
  triggers: [untagged-directed]
  summary: An untagged receive takes any peer's message, in spite of FI_DIRECTED_RECV.
  evidence: >-
    xnet_srx_recv() in prov/tcp/src/xnet_srx.c drops src_addr, and xnet_get_rx_entry() in
    xnet_progress.c gives each untagged message the first receive in the queue.

- id: tcp-unexpected-limit
  provider: tcp
  versions: 1.18 - 2.6
  cases: ["rendezvous/behind-many[count=500]"]
  kinds: [timeout]
  step: wait
  operation: last
  expected: ok
  got: pending
  summary: >-
    Nothing behind a peer's 64th unexpected message can be received, unless FI_TCP_MAX_SAVED is
    raised.
  evidence: >-
    xnet_handle_tag() in prov/tcp/src/xnet_progress.c stops reading the socket once
    xnet_save_and_cont() finds max_saved messages kept. The limit is deliberate, and the
    variable's help text warns of hangs.

- id: tcp-untagged-blocks-connection
  provider: tcp
  versions: 1.18 - 2.6
  cases: ["rendezvous/overtake-other-kinds[ahead=untagged]"]
  kinds: [timeout]
  step: wait
  operation: behind
  expected: ok
  got: pending
  triggers: [overtaking-untagged]
  summary: >-
    An untagged message with no receive holds up all that its sender sends after it,
    acknowledgements and answers to reads included.
  evidence: >-
    xnet_handle_msg() in prov/tcp/src/xnet_progress.c stops reading the socket until a receive is
    posted. Only tagged messages are saved.

- id: tcp-crossing-replaces-live-connection
  provider: tcp
  versions: 1.18 - 2.6
  cases: [timeout/crossing-after-restart]
  kinds: [wrong-result]
  step: [send, recv]
  expected: ok
  got: [FI_ENOTCONN, FI_ECANCELED]
  flaky: true
  triggers: [return + freeze]
  summary: When a restarted peer and its partner connect at once, the good connection may be closed.
  evidence: >-
    xnet_alloc_conn() in prov/tcp/src/xnet_rdm_cm.c leaves in remote_pid what an earlier connection
    put there. If the crossing request is handled before the FI_CONNECTED event,
    xnet_process_connreq() therefore takes it for a new process's, and logs "old connection exists".

- id: tcp-discard-frees-buffer
  provider: tcp
  versions: 1.18 - 2.6
  cases: ["rendezvous/peek-discard[size=1MiB]"]
  kinds: [timeout, wrong-result, crash]
  operation: [in, kept, none]
  call: [fi_cq_read, fi_t*, fi_close, none]
  got: [pending, FI_E*, "*('kept')", "*SIGSEGV", "*SIGABRT"]
  flaky: true
  triggers: [long-discard]
  summary: >-
    Discarding a message that is still arriving writes to freed memory, and can break the
    connection.
  evidence: >-
    xnet_srx_claim() in prov/tcp/src/xnet_srx.c allocates a buffer for the discarded bytes.
    xnet_recv_saved() in xnet_progress.c points the unfinished transfer at it and then frees it,
    so the next read of the socket fails with EFAULT or overwrites the heap.

- id: rxm-tcp-truncation-lengths
  provider: "tcp;ofi_rxm"
  versions: 1.17
  cases: ["rendezvous/truncate-len[size=64]", "rendezvous/truncate-olen[size=64]"]
  kinds: [wrong-result]
  step: wait
  got: [len 0, olen 0]
  triggers: [truncation-lengths]
  summary: A truncated small message reports 0 for both len and olen, if its receive came first.
  evidence: >-
    tcp reads such a message straight into the receive's buffer, so it is tcpx_update_rx_iov() that
    finds the buffer short. tcpx_cq_report_error() in prov/tcp/src/tcpx_cq.c sets both lengths to
    0, and rxm_handle_comp_error() passes them on.

- id: rxm-truncation-len
  provider: "*;ofi_rxm"
  versions: 1.15 - 2.6
  cases: [rendezvous/truncate-len]
  kinds: [wrong-result]
  step: wait
  got: [len 64, len 1048576]
  triggers: [truncation-lengths]
  summary: A truncated receive's len is the size that was sent, not the size that was kept.
  evidence: >-
    rxm_cq_write_error_trunc() in prov/rxm/src/rxm_cq.c passes the header's size as len, where
    done_len is due.

- id: rxm-truncated-rendezvous-never-ends
  provider: "*;ofi_rxm"
  versions: 1.17 - 2.6
  cases: ["rendezvous/truncate-gathered", "rendezvous/truncate-to-nothing[size=256KiB]"]
  kinds: [timeout]
  step: wait
  operation: [short, long]
  expected: ok or error
  got: pending
  triggers: [long-truncation + rendezvous + empty, long-truncation + rendezvous + iov]
  summary: >-
    A rendezvous never completes if its receive is empty, or ends before the last piece of a
    gathered send.
  evidence: >-
    rxm_rndv_xfer() in prov/rxm/src/rxm_cq.c stops reading once the receive is full. The receive
    completes only after as many reads as the sender has pieces.

- id: rxm-truncated-segments-live-on
  provider: "*;ofi_rxm"
  versions: 2.6
  cases: ["rendezvous/truncate-early", "rendezvous/truncate-with-next-behind"]
  kinds: [wrong-result]
  step: [recv, wait]
  operation: [next, none]
  got: [FI_ETRUNC, none]
  message: [completed a second time, ended with FI_ETRUNC instead of]
  triggers: [long-truncation]
  summary: >-
    The rest of a truncated segmented message completes its receive again, or uses up the next
    one.
  evidence: >-
    rxm_process_seg_data() in prov/rxm/src/rxm_cq.c ends the receive and frees the state of the
    message at the first segment that does not fit. Nothing drops the later segments.

- id: rxm-verbs-truncated-first-segment-crashes
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 1.22
  cases: ["rendezvous/truncate-early", "rendezvous/truncate-with-next-behind"]
  kinds: [crash]
  stage: steps
  call: [fi_cq_read, fi_trecv]
  got: "*SIGSEGV"
  triggers: [long-truncation]
  summary: A receive that is too short for the first segment of a message crashes its process.
  evidence: >-
    rxm_process_seg_data() in prov/rxm/src/rxm_cq.c takes the receive off the list of unfinished
    messages, to which only a segment that fits would have added it.

- id: rxm-verbs-claim-leaves-segments
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 1.22
  cases: ["rendezvous/peek-claim[size=64KiB]"]
  kinds: [wrong-result]
  step: wait
  operation: other
  expected: pending
  got: FI_ETRUNC
  triggers: [claim + over-inject]
  summary: The later segments of a claimed message are matched as if they were messages.
  evidence: >-
    rxm_peek_recv() in prov/rxm/src/rxm_tagged.c takes only the first segment off the queue of
    unexpected messages.

- id: rxm-delivery-flag-ignored
  provider: "*;ofi_rxm"
  versions: 1.15 - 2.6
  cases: ["rendezvous/delivery-complete[size=8]"]
  kinds: [wrong-result]
  step: wait
  operation: out
  expected: pending
  got: ok
  triggers: [unheard-delivery]
  summary: An eager send ignores FI_DELIVERY_COMPLETE among its flags.
  evidence: >-
    rxm_send_eager() in prov/rxm/src/rxm_msg.c posts to the core provider without the call's
    completion level, and the core's completion ends the send. Only the endpoint's default
    op_flags reach the core.

- id: rxm-delivery-flag-ignored-in-segments
  provider: "tcp;ofi_rxm"
  versions: 2.6
  cases: ["rendezvous/delivery-complete[size=64KiB]"]
  kinds: [wrong-result]
  step: wait
  operation: out
  expected: pending
  got: ok
  summary: A segmented send ignores FI_DELIVERY_COMPLETE among its flags.
  evidence: >-
    rxm_send_sar() in prov/rxm/src/rxm_msg.c posts the segments with plain fi_send, and their
    completions end the send.

- id: rxm-verbs-delivery-flag-ignored-in-segments
  provider: "verbs;ofi_rxm"
  versions: 1.17 - 2.6
  cases: ["rendezvous/delivery-complete[size=64KiB]"]
  kinds: [wrong-result]
  step: wait
  operation: out
  expected: pending
  got: ok
  summary: A segmented send ignores FI_DELIVERY_COMPLETE among its flags.
  evidence: >-
    As in rxm-delivery-flag-ignored-in-segments: rxm_send_sar() posts the segments with plain
    fi_send, which completes once the peer's NIC has them.

- id: rxm-verbs-reposts-on-closed-connection
  provider: "verbs;ofi_rxm"
  versions: 1.17
  cases: [cancel/close-with-unread, timeout/recover-from-restart]
  kinds: [crash]
  call: [fi_cq_read, fi_close]
  got: "*SIGSEGV"
  flaky: true
  triggers: [pause + close]
  summary: A connection that closes with messages unread crashes their receiver.
  evidence: >-
    rxm_close_conn() in prov/rxm/src/rxm_conn.c closes msg_ep and handles the remaining completions
    before it clears the pointer. rxm_free_rx_buf() takes the connection for open, and
    rxm_post_recv() calls through the freed endpoint. With tcp a shared receive context hides this.

- id: rxm-delivery-to-dead-peer
  provider: "tcp;ofi_rxm"
  versions: 1.17 - 2.6
  cases: ["timeout/lost-no-false-success[by=send,size=8]"]
  kinds: [wrong-result]
  step: wait
  operation: out
  expected: error or pending
  got: ok
  flaky: true
  summary: An eager send that asks for delivery can succeed although its peer is dead.
  evidence: >-
    rxm_send_eager() in prov/rxm/src/rxm_msg.c drops the call's completion level, so the send
    succeeds if the socket takes it before the end of the connection has been noticed.

- id: rxm-discard-strands-sender
  provider: "*;ofi_rxm"
  versions: 1.15 - 2.6
  cases: ["rendezvous/peek-discard[size=1MiB]"]
  kinds: [timeout]
  step: wait
  operation: dropped
  expected: ok or error
  got: pending
  triggers: [long-discard]
  summary: The send of a rendezvous message that is discarded never completes.
  evidence: >-
    rxm_discard_recv() in prov/rxm/src/rxm_tagged.c, from 2.0 rxm_discard() in rxm_ep.c, frees the
    request without sending the acknowledgement that the sender awaits.

- id: rxm-lost-sender-crashes
  provider: "*;ofi_rxm"
  versions: 1.15 - 2.6
  cases: ["timeout/lost-sender[size=1MiB]"]
  kinds: [crash]
  step: recv
  call: fi_trecv
  got: "*SIGSEGV"
  triggers: [lost-long-sender + rendezvous]
  summary: Receiving a rendezvous message whose connection has closed crashes the receiver.
  evidence: >-
    rxm_process_shutdown() in prov/rxm/src/rxm_conn.c frees the connection, but leaves its requests
    in the unexpected queue. When one matches, rxm_handle_rndv() in rxm_cq.c uses the freed
    connection, or looks it up with ofi_idm_at() in a part of the map that is gone.

- id: rxm-replaced-sender-crashes
  provider: "tcp;ofi_rxm"
  versions: 1.17 - 2.6
  cases: ["timeout/link-cut-mid-stream[size=256KiB]", "timeout/recover-from-restart[size=256KiB]"]
  kinds: [crash]
  stage: steps
  call: fi_trecv
  got: "*SIGSEGV"
  flaky: true
  summary: A sender that replaces its endpoint during a rendezvous can crash its receiver.
  evidence: >-
    The defect of rxm-lost-sender-crashes, met when the old endpoint's request is still waiting
    for its receive. On 2.6, core dumps of the two show the same faulting instruction.

- id: rxm-tcp-close-mid-read-crashes
  provider: "tcp;ofi_rxm"
  versions: 1.15 - 1.17
  cases:
    - "timeout/link-cut-mid-stream[size=256KiB]"
    - "timeout/recover-from-restart[by=reopen,size=256KiB]"
  kinds: [crash]
  call: fi_close
  got: "*SIGSEGV"
  flaky: true
  triggers: [rendezvous + close]
  summary: Closing an endpoint while a rendezvous message is half read crashes.
  evidence: >-
    tcpx_op_read_rsp() in prov/tcp/src/tcpx_progress.c makes a read the current entry but leaves it
    in its queue, so tcpx_ep_flush_all_queues() reports and frees it twice. The second report has no
    context, which rxm_handle_comp_error() dereferences. From 1.18 the read leaves the queue first.

- id: rxm-close-with-segments-crashes
  provider: "*;ofi_rxm"
  versions: 2.6
  cases: ["cancel/close-with-segments"]
  kinds: [crash]
  call: fi_close
  got: "*SIGSEGV"
  flaky: true
  triggers:
    - over-inject + left-pending
    - over-inject + close
    - over-inject + kill
    - over-inject + refused-write
    - over-inject + refused-read
  summary: Closing a connection on which a segmented message is unfinished or unexpected crashes.
  evidence: >-
    rxm_close_conn() in prov/rxm/src/rxm_conn.c casts the entries of deferred_sar_msgs to receive
    entries. They are links in a struct rxm_proto_info.

- id: rxm-send-access-grants-remote-read
  provider: "*;ofi_rxm"
  versions: 1.17 - 2.6
  cases: ["mr-cache/local-rights[by=read,access=send]"]
  kinds: [wrong-result]
  step: wait
  expected: error
  got: ok
  triggers: [refused-read + rights]
  summary: Peers can read a region that was registered for sending, without FI_REMOTE_READ.
  evidence: >-
    rxm_mr_get_msg_access() in prov/rxm/src/rxm_domain.c adds FI_REMOTE_READ to FI_SEND for the
    sake of its rendezvous, under the same key that fi_mr_key() gives the application.

- id: rxm-atomics-refuse-second-local-region
  provider: "tcp;ofi_rxm"
  versions: 2.2 - 2.6
  cases: [atomic/local-regions]
  kinds: [wrong-result]
  step: register
  got: FI_ENOKEY
  triggers: [atomic + rights]
  summary: With FI_ATOMIC, a domain can have only one region that is not open to remote access.
  evidence: >-
    Since commit dbec7405f, ofi_mr_regattr() in prov/util/src/util_mr_map.c gives every such region
    the key FI_KEY_NOTAVAIL. rxm_mr_add_map_entry() in prov/rxm/src/rxm_domain.c still files each
    under its key, so the second is a duplicate.

- id: rxm-tcp-truncation-disconnects
  provider: "tcp;ofi_rxm"
  versions: 1.17
  cases:
    - "rendezvous/truncate-next-in-flight[size=64]"
    - "rendezvous/truncate-then-next[size=64]"
  kinds: [wrong-result, timeout]
  operation: [next, behind, none]
  expected: ok
  got: [pending, FI_ENOTCONN, FI_ECANCELED]
  flaky: true
  triggers: [truncation]
  summary: Truncating a small message breaks the connection, and the next sends fail or are lost.
  evidence: >-
    tcpx_process_recv() in prov/tcp/src/tcpx_progress.c returns the truncation as an error, for
    which tcpx_progress_rx() disables the endpoint (libfabric issue 8274).

- id: rxm-multi-receive-released-early
  provider: "tcp;ofi_rxm"
  versions: 1.17
  cases: ["rendezvous/multi-receive[first=send,size=20000]"]
  kinds: [wrong-result, corrupt]
  stage: steps
  step: [check, recv]
  message:
    - $pool.messages is 0
    - was changed outside the messages that were reported
    - completed a second time (ok)
  flaky: true
  summary: A multi-receive buffer is released while large messages are still being read into it.
  evidence: >-
    When waiting messages fill the buffer, rxm_post_mrecv() in prov/rxm/src/rxm_msg.c writes the
    FI_MULTI_RECV completion at once, though it has only started their reads. The messages then
    complete a receive that has already ended.

- id: rxm-unexpected-rendezvous-leaks
  provider: "tcp;ofi_rxm"
  versions: 2.6
  cases: ["rendezvous/no-leak[rank=1,size=140000]"]
  kinds: [wrong-result]
  step: check
  expected: $after.heap *
  flaky: true
  summary: Each rendezvous message that arrives before its receive leaks 33 KB at the receiver.
  evidence: >-
    rxm_entry_prep_for_queue() and then rxm_handle_rndv(), in prov/rxm/src/rxm_cq.c, both post a
    replacement for the same receive buffer, and tcp takes any number of them. The pool grows by
    1024 buffers at a time, so a short run shows it only now and then.

- id: net-unexpected-blocks-connection
  provider: net
  versions: 1.17
  cases:
    - "rendezvous/behind-many"
    - "rendezvous/one-address"
    - "rendezvous/overtake-after-access"
    - "rendezvous/overtake-other-kinds[ahead=untagged]"
    - "rendezvous/overtaking"
    - "rendezvous/reverse-order[size=$inject_size+1|64KiB+1|1MiB]"
  kinds: [timeout]
  step: wait
  operation: [behind, in, last, small, third]
  expected: ok
  got: pending
  triggers: [overtaking]
  summary: >-
    An unexpected message that is untagged, of over 128 bytes or the fifth smaller one holds up
    everything behind it from that sender until its receive is posted.
  evidence: >-
    xnet_op_tagged() in prov/net/src/xnet_progress.c stops reading the socket at an unmatched
    message unless xnet_save_and_cont() allows saving it, which is for at most FI_NET_MAX_SAVED
    (4) messages of up to 128 bytes. The provider has no rendezvous protocol to fall back on.

- id: net-crossing-replaces-live-connection
  provider: net
  versions: 1.17
  cases: [timeout/crossing-after-restart]
  kinds: [wrong-result]
  step: [send, recv]
  expected: ok
  got: [FI_ENOTCONN, FI_ECANCELED]
  flaky: true
  triggers: [return + freeze]
  summary: When a restarted peer and its partner connect at once, the good connection may be closed.
  evidence: >-
    As tcp-crossing-replaces-live-connection, in prov/net/src/xnet_rdm_cm.c.

- id: net-claim-blocks-connection
  provider: net
  versions: 1.17
  cases: ["rendezvous/peek-claim-several[size=256KiB]"]
  kinds: [wrong-result]
  operation: two
  expected: ok
  got: FI_ENOMSG
  summary: >-
    While a claimed message of over 128 bytes waits to be received, no peek finds a later message
    from that sender.
  evidence: >-
    xnet_srx_peek() in prov/net/src/xnet_srx.c only marks the header of such a message. Its data
    stays in the socket, which xnet_op_tagged() in xnet_progress.c has stopped reading.

- id: net-untagged-ignores-source
  provider: net
  versions: 1.16 - 1.17
  cases: ["rendezvous/match-source[tag=none]"]
  kinds: [wrong-result]
  operation: from-two
  expected: a message that it allows
  triggers: [untagged-directed]
  summary: >-
    An untagged receive takes a message from any sender, although FI_DIRECTED_RECV was granted
    and the receive names one.
  evidence: >-
    xnet_srx_recv(), xnet_srx_recvv() and xnet_srx_recvmsg() in prov/net/src/xnet_srx.c never
    look at the source address, and xnet_get_rx_entry() in xnet_progress.c gives each message
    the first posted receive.

- id: net-truncation-lengths
  provider: net
  versions: 1.16 - 1.17
  cases: [rendezvous/truncate-len, rendezvous/truncate-olen]
  kinds: [wrong-result]
  step: wait
  got: [len 0, olen 0]
  triggers: [truncation-lengths]
  summary: A truncated receive reports 0 for both len and olen, so the message's size is lost.
  evidence: >-
    xnet_cq_report_error() in prov/net/src/xnet_cq.c sets both fields to 0 in every error entry.

- id: net-truncation-drops-connection
  provider: net
  versions: 1.17
  cases:
    - rendezvous/truncate-in-a-row
    - rendezvous/truncate-next-in-flight
    - rendezvous/truncate-then-next
    - rendezvous/truncate-with-next-behind
  kinds: [timeout, wrong-result]
  stage: steps
  got: [pending, FI_ECANCELED, FI_ECONNRESET, FI_ENOTCONN]
  flaky: true
  triggers: [truncation]
  summary: >-
    A truncated receive closes the connection, and the messages behind it are lost even if their
    sends succeeded.
  evidence: >-
    xnet_start_recv() in prov/net/src/xnet_progress.c returns FI_ETRUNC without draining the
    message, on which xnet_progress_rx() calls xnet_ep_disable(). That shuts the socket and
    throws away buffered and saved messages.

- id: sockets-unexpected-loses-data-flag
  provider: sockets
  versions: 1.17 - 2.6
  cases: [rendezvous/remote-data, rendezvous/remote-data-wide]
  kinds: [wrong-result]
  step: recv
  expected: FI_REMOTE_CQ_DATA
  triggers: [data]
  summary: >-
    A message that arrives before its receive completes without FI_REMOTE_CQ_DATA, so its remote
    CQ data goes unnoticed.
  evidence: >-
    sock_pe_progress_buffered_rx() in prov/sockets/src/sock_progress.c copies the buffered
    message's data, but takes the completion's flags from the posted receive alone.

- id: sockets-truncation-len
  provider: sockets
  versions: 1.17 - 2.6
  cases: [rendezvous/truncate-len]
  kinds: [wrong-result]
  step: wait
  got: [len 64, len 1048576]
  triggers: [truncation-lengths]
  summary: A truncated receive reports the size sent as its len, not the bytes in the buffer.
  evidence: >-
    sock_pe_process_rx_send() in prov/sockets/src/sock_progress.c sets data_len to the whole
    message's length, which sock_cq_report_error() in sock_cq.c reports as len.

- id: sockets-truncation-leaves-rest
  provider: sockets
  versions: 1.17 - 2.6
  cases: [rendezvous/truncate-with-next-behind]
  kinds: [timeout, wrong-result, crash]
  operation: [next, none]
  call: [fi_cq_read, fi_close, none]
  got: [pending, FI_E*, "*SIGSEGV", "*SIGABRT"]
  flaky: true
  triggers: [long-truncation + completion-level]
  summary: Truncating a long message that wants no acknowledgement stops its connection.
  evidence: >-
    sock_pe_process_rx_send() in prov/sockets/src/sock_progress.c marks a truncated message as
    complete. With no acknowledgement to send, its entry is released after one call of
    sock_pe_discard_field(), however much of the message is still to be read.

- id: sockets-peek-passes-receive
  provider: sockets
  versions: 1.17 - 2.6
  cases: ["rendezvous/peek-behind-receive"]
  kinds: [wrong-result]
  operation: late
  expected: receives match in posting order
  flaky: true
  triggers: [peek + unexpected]
  summary: A peek finds a waiting message although a receive that matches it has been posted.
  evidence: >-
    Posting a receive does not look at the waiting messages; only the progress engine pairs them.
    sock_rx_peek_recv() in prov/sockets/src/sock_progress.c searches them without doing so first.

- id: sockets-remove-needs-connection
  provider: sockets
  versions: 2.5 - 2.6
  cases: ["timeout/peer-returns-before-contact"]
  kinds: [wrong-result]
  step: reopen
  got: FI_EINVAL
  message: fi_av_remove returned -FI_EINVAL
  triggers: [reinsert]
  summary: fi_av_remove fails for a valid address that has never been sent to.
  evidence: >-
    sock_av_remove() in prov/sockets/src/sock_av.c returns -FI_EINVAL when an endpoint has no
    connection for the address.

- id: sockets-sread-misses-error
  provider: sockets
  versions: 1.17 - 2.6
  cases: [timeout/blocking-wait-on-error]
  kinds: [timeout]
  step: wait
  operation: short
  expected: a wake-up
  flaky: true
  triggers: [block + cancel, block + truncation]
  summary: fi_cq_sread sleeps until its timeout when an error entry arrives during the call.
  evidence: >-
    sock_cq_sreadfrom() in prov/sockets/src/sock_cq.c looks at the error queue only on entry.
    Woken by an error, its loop finds no successful completion and goes back to sleep.

- id: rxd-send-dropped-when-full
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.3.0
  cases:
    - rendezvous/flood
    - rendezvous/provider-buffers
    - timeout/full-receive-queue
    - timeout/full-transmit-queue
  kinds: [timeout]
  step: [send, recv, wait]
  expected: ok
  got: pending
  message: number 1025 of
  summary: >-
    With 1024 sends outstanding, a further send is accepted and silently dropped instead of being
    refused with FI_EAGAIN.
  evidence: >-
    When rxd_ep_generic_sendmsg() in prov/rxd/src/rxd_msg.c gets no transmit entry, it returns the
    0 left by rxd_send_rts_if_needed(). Commit 7f51666ab fixed that for 2.3.1.

- id: rxd-unexpected-match-derails-transfer
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases:
    - rendezvous/receive-amid-transfer
    - rendezvous/receive-amid-write
    - rendezvous/match-tag-bits[size=140000]
    - rendezvous/bounce-buffers[via=send]
    - rendezvous/threads[size=200000]
    - rendezvous/pattern-exchange[size=64KiB+1]
    - cancel/endpoint-afterwards
  kinds: [hang, corrupt, crash, timeout, wrong-result]
  stage: steps
  step: [wait, stream, pattern, send, recv]
  call: [fi_cq_read, fi_t*, fi_write*, none]
  got: [no return, pending, FI_ETRUNC, "*SIGSEGV", "*SIGABRT", none]
  flaky: true
  triggers: [over-inject + unexpected]
  summary: >-
    Receiving an unexpected message while a large message or write from the same peer is arriving
    loses the rest of the large one, and can hang or crash the receiver.
  evidence: >-
    rxd_progress_unexp_msg() in prov/rxd/src/rxd_msg.c lets rxd_progress_op() overwrite the peer's
    curr_rx_id, and restores it only if the transfer under way is itself unexpected. Otherwise the
    remaining packets are acknowledged but go to the finished receive's entry, which is freed
    again. With that one condition removed from the library, the failures stop.

- id: rxd-truncation-succeeds
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: [rendezvous/truncate-status]
  kinds: [wrong-result]
  step: wait
  expected: FI_ETRUNC
  got: ok
  triggers: [truncation-status]
  summary: A message that is too long for its receive is cut short and reported as a success.
  evidence: >-
    rxd_match_rx() in prov/rxd/src/rxd_cq.c and rxd_progress_unexp_list() in rxd_msg.c set the
    entry's length to the smaller of buffer and message. rxd_complete_rx() detects truncation by
    comparing the bytes copied with that length, so it never does.

- id: rxd-claims-out-of-order
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: [rendezvous/peek-claim-several, "rendezvous/peek-with-mask[then=claim]"]
  kinds: [crash]
  stage: closing
  call: fi_close
  flaky: true
  triggers: [claim + overtaking]
  summary: >-
    Receiving the message behind a claimed one before that one damages the list of unexpected
    messages, and closing the endpoint then crashes.
  evidence: >-
    rxd_peek_recv() in prov/rxd/src/rxd_msg.c unlinks a claimed message, and rxd_free_unexp_msg()
    in rxd.h unlinks it again through its old pointers. If the second message had arrived when the
    first was claimed, that puts it back on the list after it has been freed.

- id: rxd-claim-into-larger-buffer
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: [rendezvous/peek-claim-roomy]
  kinds: [wrong-result]
  step: recv
  expected: ok
  got: FI_ETRUNC
  triggers: [claim]
  summary: Receiving a claimed message into a buffer larger than the message fails with FI_ETRUNC.
  evidence: >-
    For FI_CLAIM, rxd_ep_generic_recvmsg() in prov/rxd/src/rxd_msg.c leaves the entry's length at
    the buffer's size, and rxd_complete_rx() in rxd_cq.c takes any shortfall for a truncation.

- id: rxd-discard-while-arriving
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: ["rendezvous/peek-discard[size=1MiB]"]
  kinds: [timeout]
  step: wait
  operation: in
  expected: ok
  got: pending
  flaky: true
  triggers: [long-discard]
  summary: Discarding a large message that is still arriving stops its sender's later messages.
  evidence: >-
    rxd_ep_discard_recv() in prov/rxd/src/rxd_msg.c acknowledges the whole message at once. The
    sender still sends the rest, and each packet draws that same acknowledgement, which
    rxd_handle_ack() in rxd_cq.c ignores as a duplicate, so the send window never opens again.

- id: rxd-empty-read
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: ["rendezvous/rma-empty[by=read]"]
  kinds: [timeout]
  step: read
  expected: ok
  got: pending
  triggers: [empty-rma + read]
  summary: A read of 0 bytes never completes.
  evidence: >-
    Only a data packet completes a read, in rxd_ep_recv_data() in prov/rxd/src/rxd_cq.c. At the
    target, rxd_progress_tx_list() takes an empty read for fully sent, and sends none.

- id: rxd-refused-rma-unreported
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases:
    - mr-cache/access-rights
    - mr-cache/bounds*
    - mr-cache/dead-key
    - mr-cache/dead-key-after-remap
    - mr-cache/local-rights
    - mr-cache/rights-not-inherited[rights=fewer]
  kinds: [timeout]
  step: wait
  operation: [denied, dead, put]
  expected: [error, ok or error]
  got: pending
  triggers: [refused-read, refused-write]
  summary: A read or write that the target refuses stays pending instead of failing.
  evidence: >-
    When rxd_verify_iov() rejects the access, rxd_handle_op() in prov/rxd/src/rxd_cq.c only closes
    the window and repeats its last acknowledgement. The protocol has no packet for a refusal, so
    the initiator retransmits as if the request had been lost.

- id: rxd-refused-atomic-unreported
  provider: "*;ofi_rxd"
  versions: 1.15 - 2.6
  cases: [atomic/access-rights, atomic/bounds]
  kinds: [timeout]
  step: wait
  operation: denied
  expected: error
  got: pending
  triggers: [refused-atomic]
  summary: An atomic that the target refuses stays pending instead of failing.
  evidence: >-
    When rxd_verify_iov() rejects the access, rxd_handle_op() in prov/rxd/src/rxd_cq.c has no packet
    with which to say so, as for reads and writes.

- id: rxd-fetch-crashes-target
  provider: "*;ofi_rxd"
  versions: 1.15 - 2.4
  cases:
    - atomic/after-delivery
    - "atomic/arrays[form=fetch|compare]"
    - atomic/bounds
    - atomic/cancel
    - "atomic/counter[fetch=true]"
    - "atomic/deep-queue[fetch=true]"
    - atomic/delivery-complete
    - atomic/fetch-at-every-level
    - atomic/floating-point
    - atomic/forms
    - atomic/integers
    - atomic/lock
    - atomic/long-loop
    - atomic/lost-target
    - atomic/message-after
    - atomic/replaced-region
    - atomic/self
    - atomic/several-targets
    - atomic/stalled-target
    - "atomic/vectors[form=fetch|compare]"
  kinds: [crash]
  call: fi_cq_read
  got: "*SIGSEGV"
  flaky: true
  triggers: [fetching-atomic, atomic-read, comparing-atomic]
  summary: Fetching or comparing atomics crash their target, above all when several are under way.
  evidence: >-
    rxd_rx_atomic_fetch() in prov/rxd/src/rxd_cq.c puts its entry on the peer's tx_list, and
    rxd_progress_op() then links the same entry into rx_list, which corrupts both (libfabric issue
    11814). Commit 1ab44bfad fixed that for 2.5.

- id: rxd-atomic-dropped-when-full
  provider: "*;ofi_rxd"
  versions: 1.15 - 2.6
  cases: [atomic/deep-queue]
  kinds: [timeout]
  step: wait
  expected: ok
  got: pending
  message: number 1025 of
  triggers: [atomic-burst]
  summary: >-
    With 1024 atomics outstanding, a further one is accepted and silently dropped instead of being
    refused with FI_EAGAIN.
  evidence: >-
    When rxd_generic_atomic() in prov/rxd/src/rxd_atomic.c gets no transmit entry, it returns the 0
    left by rxd_send_rts_if_needed(). Commit a0e431f3a fixed that only for sends.

- id: rxd-atomic-inject-mistakes-peer
  provider: "*;ofi_rxd"
  versions: 1.15 - 2.6
  cases: [atomic/inject]
  kinds: [timeout]
  step: atomic
  got: pending
  message: still refuses it with FI_EAGAIN
  triggers: [atomic-inject]
  summary: >-
    fi_inject_atomic takes the offset in the region for the peer's address, so it answers FI_EAGAIN
    for ever, or goes to another peer.
  evidence: >-
    rxd_atomic_inject() in prov/rxd/src/rxd_atomic.c looks up addr in the address vector, where it
    means dest_addr.

- id: rxd-sread-etimedout
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases: [timeout/blocking-wait-expires]
  kinds: [wrong-result]
  step: check
  expected: $sleep.etimedout == 0
  flaky: true
  summary: When its time is up, fi_cq_sread can return -FI_ETIMEDOUT instead of -FI_EAGAIN.
  evidence: >-
    rxd_cq_sreadfrom() in prov/rxd/src/rxd_cq.c translates the code only if the time runs out while
    it sleeps. If it has run out before a sleep, as a timeout of 0 always has, the function returns
    -FI_ETIMEDOUT directly.

- id: rxd-packet-from-unknown-peer
  provider: "*;ofi_rxd"
  versions: 1.11 - 2.6
  cases:
    - "timeout/peer-returns-same-address"
    - "timeout/peer-returns-unannounced"
  kinds: [crash]
  stage: steps
  call: fi_cq_read
  got: "*SIGSEGV"
  triggers: [reinsert]
  summary: >-
    An endpoint that comes back at its old address crashes on the first message from a peer that
    knew its predecessor.
  evidence: >-
    rxd_handle_op() in prov/rxd/src/rxd_cq.c dereferences rxd_peer() for the packet's peer number,
    which is NULL on an endpoint that has had no handshake. The sender makes no new one, even after
    reinserting the address, since rxd_av_remove() in rxd_av.c leaves its state for the peer alone.

- id: rxd-returned-sender-hangs-receiver
  provider: "*;ofi_rxd"
  versions: 1.17 - 2.6
  cases: [timeout/peer-returns-to-two]
  kinds: [hang, crash]
  stage: steps
  call: fi_cq_read
  triggers: [reinsert]
  summary: A long message from an endpoint that is back at its old address hangs its receiver.
  evidence: The program that `fabdiag report` writes for the case shows it with libfabric alone.

- id: verbs-cache-grants-all-rights
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 2.6
  cases: ["mr-cache/*-rights", "mr-cache/rights-not-inherited[rights=fewer]"]
  kinds: [corrupt, wrong-result]
  stage: steps
  step: [write, wait]
  message: [changed what it had no right to, ended with ok instead of error]
  triggers: [refused-read + rights, refused-write + rights]
  summary: With the cache on, peers can read and write a region whatever its access rights.
  evidence: >-
    vrb_mr_cache_add_region() in prov/verbs/src/verbs_mr.c registers every region for remote reads,
    writes and atomics. The rights that were asked for count only in vrb_mr_nocache_reg().

- id: verbs-memhooks-misses-system-calls
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 2.6
  cases:
    - "mr-cache/replaced-*-buffer[monitor=default|memhooks,via=syscall,how=munmap|map-fixed|mremap]"
    - "mr-cache/replaced-*-buffer[monitor=default|memhooks,via=syscall,how=madvise|brk]"
    - "mr-cache/replaced-region[monitor=default|memhooks,via=syscall,how=munmap|map-fixed|mremap]"
    - "mr-cache/replaced-region[monitor=default|memhooks,via=syscall,how=madvise|brk]"
  kinds: [corrupt]
  stage: steps
  step: [recv, read, write, alloc]
  message: stale registration
  triggers: [remap-syscall]
  summary: >-
    Under memhooks, the default monitor, transfers use the old pages of a buffer that a direct
    system call has remapped.
  evidence: >-
    ofi_memhooks_start() in prov/util/src/util_mem_hooks.c patches libc's functions, so it sees no
    call that bypasses them, and ofi_memhooks_valid() accepts every cached entry.

- id: verbs-memhooks-misses-mremap-target
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 2.6
  cases:
    - "mr-cache/replaced-*-buffer[monitor=default|memhooks,via=libc,how=mremap]"
    - "mr-cache/replaced-region[monitor=default|memhooks,via=libc,how=mremap]"
  kinds: [corrupt]
  stage: steps
  step: [recv, read, write, alloc]
  message: stale registration
  triggers: [remap-mremap]
  summary: >-
    Under memhooks, the default monitor, transfers use the old pages of a buffer that mremap has
    moved other pages onto.
  evidence: >-
    ofi_intercept_mremap() in prov/util/src/util_mem_hooks.c tells the cache of the old range only,
    and not of the one that MREMAP_FIXED replaces.

- id: verbs-memhooks-misses-hole-punch
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 2.6
  cases:
    - "mr-cache/replaced-*-buffer[monitor=default|memhooks,how=hole-punch]"
    - "mr-cache/replaced-region[monitor=default|memhooks,how=hole-punch]"
  kinds: [corrupt]
  stage: steps
  step: [recv, read, write, alloc]
  message: stale registration
  summary: >-
    Under memhooks, the default monitor, transfers use the old pages of a mapped file in which a
    hole has been punched.
  evidence: >-
    fallocate is not among the functions that ofi_memhooks_start() in
    prov/util/src/util_mem_hooks.c patches.

- id: verbs-memhooks-patches-running-code
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 2.6
  cases: ["mr-cache/churning-thread[monitor=default|memhooks]"]
  kinds: [crash]
  stage: set-up
  backtrace: [munmap+, mmap+, mmap64+]
  flaky: true
  summary: A thread that is in munmap or mmap while memhooks, the default monitor, starts may crash.
  evidence: >-
    ofi_write_patch() in prov/util/src/util_mem_hooks.c overwrites the first 13 bytes of libc's
    functions while other threads run. On x86-64, munmap's system call returns to its eighth byte,
    which is then in the middle of the patch.

- id: verbs-userfaultfd-fault-unanswered
  provider: "verbs;ofi_rxm"
  versions: 1.15 - 1.22
  cases:
    - "mr-cache/replaced-*-buffer[monitor=userfaultfd,how=hole-punch]"
    - "mr-cache/replaced-region[monitor=userfaultfd,how=hole-punch]"
  kinds: [hang]
  step: remap
  call: remap
  summary: >-
    Under userfaultfd, touching a cached buffer in whose file a hole has been punched blocks the
    process for ever.
  evidence: >-
    ofi_uffd_register() in prov/util/src/util_mem_monitor.c asks to handle the range's missing
    pages, but ofi_uffd_handler() only logs a page fault and never resolves it. 2.0 resolves those
    of writes.

# These are read from prov/gni, and have been seen only on the double in t/. None was
# fixed before GNI left libfabric, after 1.20.

- id: gni-kdreg-opens-once
  provider: gni
  versions: 1.11 -
  cases: [gni/kdreg-conflict]
  kinds: [wrong-result]
  stage: set-up
  got: FI_EBUSY
  message: fi_domain returned -FI_EBUSY
  summary: >-
    A build with kdreg cannot open a domain in a process that has /dev/kdreg open, as one with Cray
    MPICH does. Use a libfabric configured with --with-kdreg=no.
  evidence: >-
    gnix_domain_open() in prov/gni/src/gnix_dom.c fails if _gnix_notifier_open() in
    gnix_mr_notifier.c cannot open the device, and falls back on nothing (libfabric pull request
    3538).

- id: gni-rights-have-two-levels
  provider: gni
  versions: 1.11 -
  cases:
    - "mr-cache/access-rights[by=read]"
    - "mr-cache/local-rights[by=read]"
    - "mr-cache/local-rights[by=write,access=recv|read]"
  kinds: [corrupt, wrong-result]
  stage: steps
  step: [write, wait]
  message: [changed what it had no right to, ended with ok instead of error]
  triggers: [refused-read + rights, refused-write + rights]
  summary: Peers can read any region, and write to one that is registered only for receives or reads.
  evidence: >-
    __gnix_register_region() in prov/gni/src/gnix_mr.c turns the access rights into one of
    GNI_MEM_READ_ONLY and GNI_MEM_READWRITE, which bind peers and the owner alike.

- id: gni-regions-are-whole-pages
  provider: gni
  versions: 1.11 -
  cases: ["mr-cache/bounds[excess=1]"]
  kinds: [corrupt, wrong-result]
  stage: steps
  step: [write, wait]
  message: [changed what it had no right to, ended with ok instead of error]
  triggers: [refused-read, refused-write]
  summary: Peers can reach past the end of a region, up to the end of its last page.
  evidence: >-
    _gnix_mr_reg() in prov/gni/src/gnix_mr.c rounds the range out to pages, and nothing but the NIC
    checks an access.

- id: gni-delivery-flag-ignored
  provider: gni
  versions: 1.11 -
  cases: ["rendezvous/delivery-complete[tag=none,size=8]"]
  kinds: [wrong-result]
  step: wait
  operation: out
  expected: pending
  got: ok
  flaky: true
  triggers: [unheard-delivery]
  summary: An eager untagged send ignores FI_DELIVERY_COMPLETE among its flags.
  evidence: >-
    gnix_ep_sendmsg() in prov/gni/src/gnix_ep.c masks the flags with GNIX_SENDMSG_FLAGS, which lacks
    that one. gnix_ep_tsendmsg() refuses it instead.

- id: gni-cancel-of-queued-rendezvous
  provider: gni
  versions: 1.11 -
  cases: ["cancel/send*", "timeout/recover-from-*[size=256KiB]"]
  kinds: [crash]
  stage: steps
  call: fi_cancel
  flaky: true
  triggers: [cancel-transmit + rendezvous]
  summary: Cancelling a rendezvous send without a descriptor crashes while it is still queued.
  evidence: >-
    gnix_ep_cancel() in prov/gni/src/gnix_ep.c closes the send's own registration through
    req->amo.loc_md, which is the member for atomics; a message keeps it in req->msg.send_md.
