//! Secrets that only the program gives away: `curl -u me:…`, `mysql -p…`, `IDENTIFIED BY '…'`.

use super::Span;
use super::line::{Line, is_operator, next_run};
use super::proof::Proof;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The value follows the option, with or without a space.
    Value,
    /// The value follows with no space. A word after the option is something else.
    Attached,
    /// `user:password`.
    Login,
}

/// The options that take a secret, and how, if the word names a program or a subcommand that has any.
fn secret_options(previous: &str, word: &str) -> Option<(&'static [&'static str], Form)> {
    let installed = word.rsplit_once('/').filter(|(folder, _)| folder.ends_with("bin") && !folder.contains(':'));
    Some(match (previous, installed.map_or(word, |(_, name)| name)) {
        (_, "curl") => (&["-u", "--user", "-U", "--proxy-user"], Form::Login),
        (_, "http" | "https" | "xh") => (&["-a", "--auth"], Form::Login),
        (_, "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump") => (&["-p"], Form::Attached),
        (_, "7z" | "7za" | "rar" | "unrar") => (&["-p"], Form::Attached),
        (_, "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "unlock-keychain") => {
            (&["-p"], Form::Value)
        }
        ("docker" | "podman" | "nerdctl" | "registry" | "az" | "oc", "login") => (&["-p"], Form::Value),
        (_, "redis-cli" | "valkey-cli") => (&["-a", "--pass", "AUTH"], Form::Value),
        (_, "sqlcmd" | "bcp" | "zip" | "unzip" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub") => {
            (&["-P"], Form::Value)
        }
        (_, "ldapsearch" | "ldapmodify" | "ldapadd" | "ldapwhoami" | "add-generic-password") => (&["-w"], Form::Value),
        (_, "openssl") => (&["pass:"], Form::Attached),
        (_, "ssh-keygen") => (&["-N", "-P"], Form::Value),
        ("secret", "set") => (&["-b", "--body"], Form::Value),
        // What `sshpass` runs has a `-p` of its own.
        (_, "ssh" | "scp" | "sftp" | "rsync") => (&[], Form::Value),
        _ => return None,
    })
}

/// Whether the text ends where SQL has a password.
fn ends_in_sql(text: &str) -> bool {
    let end = text[text.ceil_char_boundary(text.len().saturating_sub(200))..].to_ascii_lowercase();
    let leads = ["identified by", "_password by", "with password", "encrypted password", "login password"];
    leads.iter().any(|lead| end.ends_with(lead)) && ["user ", "role ", "grant "].iter().any(|verb| end.contains(verb))
}

/// Where the value of `option` starts, if the word at `start` is that option.
fn value_start(line: &Line, start: usize, word: &str, option: &str, form: Form) -> Option<usize> {
    // curl's switches may share one dash with it, as in `-su`.
    let switches = word.strip_prefix('-').and_then(|letters| letters.strip_suffix(&option[1..]));
    let is_last_of_several = form == Form::Login
        && option.len() == 2
        && switches.is_some_and(|letters| letters.chars().all(|letter| "sSfLkviIgN".contains(letter)));
    let end = start + word.len();
    if word == option || is_last_of_several {
        let next = line.after_blanks(end);
        return (next == end || (form != Form::Attached && !line.text[next..].starts_with('-'))).then_some(next);
    }
    let attached = word.strip_prefix(option)?;
    let attached = if option.starts_with("--") || option == "AUTH" { attached.strip_prefix('=')? } else { attached };
    Some(end - attached.len())
}

/// The password of `user:password`, or a key that stands in the user's place.
fn in_login(line: &Line, at: usize) -> Option<Span> {
    let start = line.after_quote(at);
    let user = line.word(start).split(':').next()?;
    let password = start + user.len() + line.text[start + user.len()..].starts_with(':').then_some(1)?;
    let quoted = line.quoted_value(start).filter(|login| password <= login.end).map(|login| password..login.end);
    let quoted = quoted.filter(|password| Proof::Literal.is_met_by(&line.text[password.clone()]));
    let key = || Proof::Generated.is_met_by(user).then_some(start..start + user.len());
    quoted.or_else(|| line.secret(password, Proof::Literal)).or_else(key)
}

/// What is known of the simple command that the words belong to.
#[derive(Clone, Copy, Default)]
struct Command<'a> {
    previous: &'a str,
    options: Option<(&'static [&'static str], Form)>,
    /// Where the text is that it prints, if it is `echo` or `printf`.
    printed: Option<usize>,
    /// Where the text is that the command before it prints into it.
    piped: Option<usize>,
}

impl<'a> Command<'a> {
    /// Takes in the next word. Returns the secret that it gives away.
    fn secret(&mut self, line: &Line<'a>, span: Span) -> Option<Span> {
        let word = &line.text[span.clone()];
        let previous = std::mem::replace(&mut self.previous, word);
        match (previous, word) {
            (_, "--password-stdin" | "--with-token" | "chpasswd") | ("sudo", "-S") => {
                return line.secret(self.piped.take()?, Proof::Literal);
            }
            (_, "echo" | "printf") | ("echo", "-n") => {
                let next = line.after_blanks(span.end);
                let format =
                    ["'%s' ", "\"%s\" ", "%s "].into_iter().find(|format| line.text[next..].starts_with(format));
                self.printed = Some(next + format.map_or(0, str::len));
            }
            (_, "by" | "BY" | "password" | "PASSWORD") if ends_in_sql(&line.text[..span.end]) => {
                let next = line.after_blanks(span.end);
                return line.secret(next, if line.after_quote(next) > next { Proof::Literal } else { Proof::NotWords });
            }
            _ => {}
        }
        if let Some((options, form)) = secret_options(previous, word) {
            self.options = Some((options, form));
            return None;
        }
        // In `find mysql -print` and `--name mysql -p80:80`, the name is no program and the option no password.
        let is_ports =
            word.strip_prefix("-p").is_some_and(|ports| ports.contains(':') && !ports.contains(char::is_alphabetic));
        let is_finds = ["-path", "-perm", "-print", "-print0", "-printf", "-prune"].contains(&word);
        let (options, form) = self.options.filter(|_| !is_ports && !is_finds)?;
        let value = options.iter().find_map(|option| value_start(line, span.start, word, option, form))?;
        if form == Form::Login { in_login(line, value) } else { line.secret(value, Proof::Literal) }
    }
}

pub fn find(line: &Line) -> Vec<Span> {
    let is_in_word =
        |letter: char| !letter.is_whitespace() && !is_operator(letter) && !matches!(letter, '"' | '\'' | '\\');
    let (mut found, mut at, mut command) = (Vec::new(), 0, Command::default());
    // A string may hold a script of its own. Where it ends, the command that it is an argument of goes on.
    let mut outer: Vec<(usize, Command)> = Vec::new();
    while let Some(word) = next_run(line.text, at, is_in_word) {
        while let Some((end, its_command)) = outer.pop_if(|(end, _)| *end < word.start) {
            (at, command) = (at.max(end), its_command);
        }
        let gap = &line.text[at..word.start];
        if gap.contains([';', '&', '|']) {
            command =
                Command { piped: command.printed.filter(|_| gap.matches('|').count() == 1), ..Command::default() };
        }
        outer.extend((at + 1..=word.start).filter_map(|start| Some((line.string(start)?.end, command))));
        let secret = command.secret(line, word.clone());
        at = secret.as_ref().map_or(word.end, |secret| secret.end.max(word.end));
        found.extend(secret);
    }
    found
}
