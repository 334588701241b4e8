//! Names the shared library, so that programs look for it on their search path and not where it was linked.

fn main() {
    let argument = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // The pool's threads outlive `dlclose`, so their code must stay mapped.
        Ok("linux" | "android" | "freebsd") => "-Wl,-soname,libridgecast_c.so,-z,nodelete",
        Ok("macos" | "ios") => "-Wl,-install_name,@rpath/libridgecast_c.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib={argument}");
}
