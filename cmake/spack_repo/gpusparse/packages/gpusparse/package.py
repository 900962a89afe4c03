"""The Spack recipe. It builds the checkout that it lies in."""

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Gpusparse(CMakePackage, CudaPackage, ROCmPackage):  # type: ignore[misc]
    """Sparse and blocked matrices, and their solves, on AMD and NVIDIA GPUs and on the CPU."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("program", default=True, description="Build the gpusparse program")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("petsc", default=False, description="Build the PETSc component")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cxx", type="build", when="+rocm")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.21:", type="build")
    depends_on("zlib-api")
    depends_on("openblas threads=openmp")
    depends_on("libpng", when="+program")
    depends_on("pkgconfig", type="build", when="+petsc")
    depends_on("petsc@3.18: +mpi ~complex", when="+petsc")
    depends_on("mpi", when="+petsc")
    depends_on("cuda@13:", when="+cuda")
    depends_on("rocprim", when="+rocm")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"rocsparse amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    conflicts("cuda_arch=none", when="+cuda", msg="name the chips to build for in cuda_arch")

    def cmake_args(self) -> list[str]:
        chips: list[str] = []
        if self.spec.satisfies("+rocm"):
            chips += self.spec.variants["amdgpu_target"].value
        if self.spec.satisfies("+cuda"):
            chips += [f"sm_{chip}" for chip in self.spec.variants["cuda_arch"].value]
        return [
            self.define("GSP_CHIPS", chips),
            self.define("GSP_BUILD_EXAMPLES", False),
            self.define_from_variant("GSP_BUILD_PROGRAM", "program"),
            self.define_from_variant("GSP_HIP", "rocm"),
            self.define_from_variant("GSP_CUDA", "cuda"),
            self.define_from_variant("GSP_NVTX", "cuda"),
            self.define_from_variant("GSP_FORTRAN", "fortran"),
            self.define_from_variant("GSP_PETSC", "petsc"),
        ]
