#define PROVIDER "shm"
#define CAPABILITIES (FI_MSG | FI_TAGGED | FI_RMA)

enum {
    RANKS = 2,
    MAX_OPS = 6,
    MAX_PIECES = 1,
    MAX_IDS = 1,
    MAX_BUFFERS = 1,
    MAX_REGIONS = 1,
    BUFFER_BYTES = 1,
    CQ_SIZE = 64,
};

static const double SETUP_MS = 20000;
static const double WAIT_MS = 5000;
static const double WATCHDOG_MS = 2000;
static const double TIMEOUT_MS = 60000;
static const double BYTES_PER_MS = 67108;

static const int TALKS[RANKS][RANKS] = {{0, 1}, {1, 0}};

static const char *const ENVIRONMENT[][2] = {{"IPATH_NO_BACKTRACE", "1"}};
