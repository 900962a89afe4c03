static void GSP_TYPED(run_value_items)(gsp_item item, const void *args, int64_t begin, int64_t end) {
    switch (item) {
        GSP_VALUE_ITEMS(CALL_VALUE_ITEM)
        GSP_CPU_VALUE_ITEMS(CALL_VALUE_ITEM)
    default:
        break;
    }
}
