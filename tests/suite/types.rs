// HANDOVER: delete this file and `mod types;` in main.rs. The test is now src-tauri/app/commands/typescript.rs.
