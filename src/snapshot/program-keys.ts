// Keys as `git config --list` prints them: section and name in lower case, a subsection as it was written.
const PROGRAM_KEYS = [
  /^core\.(hookspath|fsmonitor|sshcommand|gitproxy|pager|editor|askpass|alternaterefscommand)$/,
  /^core\.(worktree|bare|attributesfile)$/,
  /^(filter|hook|pager)\./,
  /^diff\.(external|tool|guitool|.*\.(command|textconv))$/s,
  /^merge\.(tool|guitool|default|.*\.(driver|recursive))$/s,
  /^(difftool|mergetool|browser|man|guitool)\..*\.(cmd|path)$/s,
  /^gpg\.(.*\.)?(program|defaultkeycommand)$/s,
  /^credential\.(.*\.)?helper$/s,
  /^remote\..*\.(uploadpack|receivepack|vcs)$/s,
  /^protocol\.(ext\.)?allow$/,
  /^(trailer|tar)\..*\.(cmd|command)$/s,
  /^sendemail\.(.*\.)?(smtpserver|sendmailcmd|tocmd|cccmd|headercmd)$/s,
  /^(sequence\.editor|interactive\.difffilter|init\.templatedir|uploadpack\.packobjectshook|gc\.recentobjectshook)$/,
  /^(web\.browser|help\.browser|man\.viewer|instaweb\.(httpd|browser)|imap\.tunnel|pull\.(twohead|octopus))$/,
  /^lfs\.(standalonetransferagent|(customtransfer|extension)\..*)$/s,
];

// Without a shell, an alias still reaches a program through git's own options and a few subcommands.
const RUNNING_ALIAS = /^\s*[!-]|--(exec|extcmd|upload-pack|receive-pack)\b|\s-x|\b(foreach|bisect\s+run)\b/;

/** Whether a setting names or redirects a program that git runs, or the work tree. */
export function runsProgram(key: string, value: string | null): boolean {
  if (key.startsWith("alias.")) return RUNNING_ALIAS.test(value ?? "");
  if (/^submodule\..*\.update$/s.test(key)) return value?.startsWith("!") ?? false;
  if (/^remote\..*\.(push)?url$/s.test(key)) return value?.startsWith("ext::") ?? false;
  if (key === "core.bare" && value === "false") return false;
  return PROGRAM_KEYS.some((pattern) => pattern.test(key));
}
