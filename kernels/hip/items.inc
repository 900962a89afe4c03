error_t launch_value_item(scalar /*type*/, stream_t stream, gsp_item item, int64_t count, const void *args) {
    switch (item) {
        GSP_VALUE_ITEMS(LAUNCH_VALUE_ITEM)
    default:
        return GPU(ErrorInvalidValue);
    }
}
