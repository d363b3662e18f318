cask "dotbar" do
  version "@VERSION@"
  sha256 "@SHA256@"

  url "https://github.com/@REPOSITORY@/releases/download/v#{version}/Dotbar_#{version}_universal.dmg"
  name "Dotbar"
  desc "Shows which coding agent's tab needs you"
  homepage "https://github.com/@REPOSITORY@"

  depends_on macos: :ventura

  app "Dotbar.app"
  binary "#{appdir}/Dotbar.app/Contents/MacOS/status"
  # For fish, where `status` is a builtin. The app itself must not be started through a link.
  binary "#{appdir}/Dotbar.app/Contents/MacOS/status", target: "dotbar"
  manpage "#{appdir}/Dotbar.app/Contents/Resources/man/man1/status.1"
  bash_completion "#{appdir}/Dotbar.app/Contents/Resources/bash-completion/completions/status"
  fish_completion "#{appdir}/Dotbar.app/Contents/Resources/fish/vendor_completions.d/dotbar.fish"
  zsh_completion "#{appdir}/Dotbar.app/Contents/Resources/zsh/vendor-completions/_status"

  # This also runs for an upgrade, so the hooks and the login item are left to `zap`.
  uninstall quit: "app.dotbar.desktop"

  # The app is gone by now, and the hooks' copy of `status` is there only if an agent is connected.
  zap launchctl: "app.dotbar.login",
      script:    {
        executable: "/bin/sh",
        args:       ["-c", 'copy="$HOME/.local/share/dotbar/bin/status"; [ ! -x "$copy" ] || "$copy" uninstall --yes'],
      },
      trash:     [
        "~/.cache/dotbar",
        "~/.config/dotbar",
        "~/.local/share/dotbar",
        "~/.local/state/dotbar",
        "~/Library/Caches/app.dotbar.desktop",
        "~/Library/WebKit/app.dotbar.desktop",
      ]

  caveats <<~EOS
    Dotbar is not notarised. After its first start, choose Open Anyway under
    System Settings → Privacy & Security.
  EOS
end
