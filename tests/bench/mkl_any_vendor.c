/* Preloaded, this lets MKL use the code that it keeps for Intel's processors on any. The benchmark tries both. */
int mkl_serv_intel_cpu_true(void);

int mkl_serv_intel_cpu_true(void) {
    return 1;
}
