//! Whether proxies, servers and the router work.
