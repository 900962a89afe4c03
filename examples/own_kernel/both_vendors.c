/* Lets one program serve both vendors, by choosing a build of own_kernel.hip. A program for one needs none of this. */
#include "both_vendors.h"

#include <gpusparse/gpusparse.h>

#include <string.h>

int main(int argc, char **argv) {
    int amd_gpus;
    bool automatic = argc < 2 || strcmp(argv[1], "auto") == 0;
    bool hip = automatic ? gsp_device_count("hip", &amd_gpus) == GSP_OK : strncmp(argv[1], "hip", strlen("hip")) == 0;
    return hip ? main_for_hip(argc, argv) : main_for_cuda(argc, argv);
}
