void steps(void)
{
    RECV(call_fi_trecv, .id = "r", .rank = 1, .peer = ANY, .size = 8, .tagged = true, .tag = 1);
    SEND(call_fi_tsend, .rank = 0, .peer = 1, .size = 8, .tagged = true, .tag = 1);
    WAIT(.ids = {"r"}, .expect = {OK}, .within_ms = WAIT_MS);
}
