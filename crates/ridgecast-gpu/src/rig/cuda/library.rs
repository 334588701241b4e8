//! Tables of a C library's functions.

/// A struct with a pointer to each function, and `load`, which looks them up. Each returns a status.
macro_rules! functions {
    ($table:ident { $($name:ident($($argument:ty),*);)* }) => {
        #[allow(non_snake_case)]
        pub(super) struct $table {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> std::ffi::c_int,)*
            /// Keeps them valid.
            _library: libloading::Library,
        }

        impl $table {
            /// # Safety
            /// The library must be the one whose header declares these functions.
            unsafe fn load(library: libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of the header, and the library lives as long as the pointers.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(concat!(stringify!($name), "\0").as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

pub(super) use functions;
