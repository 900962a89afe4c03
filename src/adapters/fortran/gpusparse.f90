! libgpusparse for Fortran 2018. Compile this one file, which includes the others, and `use gpusparse`.

! The C API as it is. Each opaque object has a type of its own, which holds the pointer and is passed as one.
module gpusparse_c
    use, intrinsic :: iso_c_binding
    implicit none
    include 'generated/core.finc'
    include 'generated/dense.finc'
    include 'generated/arithmetic.finc'
    include 'generated/formats.finc'
    include 'generated/matrix.finc'
    include 'generated/products.finc'
    include 'generated/assembly.finc'
    include 'generated/batch.finc'
    include 'generated/extraction.finc'
    include 'generated/io.finc'
    include 'generated/preconditioner.finc'
    include 'generated/wells.finc'
    include 'generated/solver.finc'
end module

module gpusparse_borrowing
    include 'borrowing.finc'
end module

module gpusparse_text
    include 'text.finc'
end module

module gpusparse_callbacks
    include 'callbacks.finc'
end module

module gpusparse_double
    use gpusparse_c, only: wp => c_double, element_type => GSP_DOUBLE
    include 'views.finc'
end module

module gpusparse_float
    use gpusparse_c, only: wp => c_float, element_type => GSP_FLOAT
    include 'views.finc'
end module

module gpusparse_index32
    use gpusparse_c, only: index_kind => c_int32_t
    include 'descriptors.finc'
end module

module gpusparse_index64
    use gpusparse_c, only: index_kind => c_int64_t
    include 'descriptors.finc'
end module

module gpusparse
    use gpusparse_c
    use gpusparse_text
    use gpusparse_callbacks
    use gpusparse_double
    use gpusparse_float
    use gpusparse_index32
    use gpusparse_index64
end module
