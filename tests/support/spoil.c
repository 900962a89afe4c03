#include "support/spoil.h"

void *other_devices_memory;

static struct {
    int argument, way; /* to be spoilt */
    int seen, ways;    /* `ways` stays 0 in the valid call */
    const char *name;
} turn;

int spoils(const char *name, int ways) {
    if (turn.seen++ != turn.argument) return -1;
    turn.name = name;
    turn.ways = ways;
    return turn.way;
}

bool next_spoiling(bool is_first) {
    bool was_valid = !is_first && turn.ways == 0;
    if (is_first)
        turn.argument = turn.way = 0;
    else if (++turn.way >= turn.ways)
        turn.argument++, turn.way = 0;
    turn.seen = turn.ways = 0;
    gsp_device_count("?", &(int){0}); /* so that no earlier message counts */
    return !was_valid;
}

void judge_spoiling(gsp_status status, const char *file, int line) {
    if (turn.ways == 0) {
        check_status(status, GSP_OK, "", file, line);
        return;
    }
    bool is_refusal = status == GSP_ERROR_ARGUMENT || status == GSP_ERROR_LIMIT || status == GSP_ERROR_PATTERN ||
                      status == GSP_ERROR_NO_DEVICE;
    if (is_refusal && strstr(gsp_last_error(), turn.name) && !strchr(gsp_last_error(), '?')) return;
    print_error("%s:%d: with \"%s\" wrong in way %d: %s, \"%s\"\n", file, line, turn.name, turn.way,
                gsp_status_name(status), gsp_last_error());
    _fail(file, line);
}

/* Some GPUs read all of the host's memory, and then that is rightly taken as the device's. */
static bool refuses_host_memory(void) {
    static int refuses = -1;
    if (refuses < 0) {
        refuses = gsp_dense_zero(context, gsp_device_vector(NEW(double, 1), 1)) != GSP_OK;
        gsp_context_wait(context);
    }
    return refuses;
}

gsp_dense spoil_view(const char *name, gsp_dense view, unsigned traits) {
    static double on_host[64];
    gsp_dense wrong[16];
    int count = 0;
    for (int i = 0; i < COUNT(wrong); i++)
        wrong[i] = view;
    wrong[count++].data = NULL;
    wrong[count++].data = (char *)view.data + 1;
    wrong[count++].rows = -1;
    wrong[count++].cols = INT64_MAX;
    wrong[count++].ld = -1;
    wrong[count++].type = (gsp_type)7;
    wrong[count++].memory = (gsp_memory)7;
    wrong[count++].reserved[0] = 1;
    if (traits & WRITTEN) wrong[count++].read_only = true;
    if (on_gpu() && view.memory == GSP_DEVICE) {
        if (refuses_host_memory()) wrong[count++].data = on_host;
        wrong[count++].memory = GSP_HOST;
        if (other_devices_memory) wrong[count++].data = other_devices_memory;
    }
    int own_faults = count;
    if (!(traits & ANY_SHAPE)) wrong[count++].rows = view.rows + 1;
    if (!(traits & ANY_TYPE)) wrong[count++].type = GSP_FLOAT;
    int way = spoils(name, count);
    if (way >= own_faults) turn.name = " is "; /* a misfit may be laid at either operand's door */
    return way < 0 ? view : wrong[way];
}
