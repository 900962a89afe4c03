/* Where both GPU back ends are built, own_kernel.hip is compiled for each, with its main() under one of these names. */
#ifndef OWN_KERNEL_BOTH_VENDORS_H
#define OWN_KERNEL_BOTH_VENDORS_H

#ifdef __cplusplus
extern "C" {
#endif

int main_for_hip(int argc, char **argv);
int main_for_cuda(int argc, char **argv);

#ifdef __cplusplus
}
#endif
#endif
