//! What each session of the demo says and does.

use serde_json::{Value, json};

use crate::actor::{Actor, Verdict};

pub struct Scene {
    pub project: &'static str,
    /// With none, the session is named after its folder.
    pub title: &'static str,
    pub context_percent: u64,
    pub play: fn(&Actor) -> Option<()>,
}

const fn scene(
    project: &'static str,
    title: &'static str,
    context_percent: u64,
    play: fn(&Actor) -> Option<()>,
) -> Scene {
    Scene { project, title, context_percent, play }
}

pub const SCENES: [Scene; 16] = [
    scene("shop", "Retry failed webhooks", 38, command),
    scene("billing", "Refund memo for March", 12, approval),
    scene("docs", "Move the docs to v2", 24, questions),
    scene("infra", "Upgrade to Postgres 16", 55, plan),
    scene("shop", "Fix tax rounding in cart totals", 61, closing_question),
    scene("shop", "Rank exact matches first", 17, diff),
    scene("api", "Add rate limiting", 83, subagent),
    scene("shop", "Lazy-load product images", 29, finished),
    scene("mobile", "Login screen redesign", 44, at_work),
    scene("infra", "Roll out 4.2 to staging", 9, in_background),
    scene("billing", "Weekly revenue export", 71, at_the_limit),
    scene("api", "Page the orders list", 35, at_the_limit),
    scene("mobile", "Crash in the image picker", 52, at_the_limit),
    scene("infra", "Rotate the staging token", 6, paste),
    scene("billing", "Retire the old admin", 33, parked),
    scene("docs", "", 0, |_| Some(())),
];

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

fn read(path: &str) -> (&'static str, Value) {
    ("Read", json!({"file_path": path}))
}

fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
}

fn command(claude: &Actor) -> Option<()> {
    claude.prompt(
        "TK-4410: failed deliveries should retry with backoff. Add the column that we need and try it on staging.",
    );
    claude.call(read("webhooks/deliver.ts"), "await send(hook);", 0)?;
    let retrying = "for (let attempt = 0; attempt < 5; attempt++) {\n  if (await send(hook)) break;\n  await sleep(2 ** attempt * 1000);\n}";
    claude.call(edit("webhooks/deliver.ts", "await send(hook);", retrying), "Edited.", 0)?;
    claude.call(bash("npm test -- webhooks"), "38 passed", 0)?;
    claude.say("I added an `attempts` column, and deliveries now retry five times with backoff. All 38 webhook tests pass. Next is the migration on staging.");
    let migrate = bash("npm run migrate -- --env staging \\\n  && npm run smoke -- --only webhooks");
    if let Verdict::Allowed(_) = claude.ask(migrate, "1 migration applied\n6 smoke tests passed")? {
        claude.finish("Staging is migrated, and the six smoke tests pass.");
    }
    Some(())
}

fn diff(claude: &Actor) -> Option<()> {
    claude.prompt("A search for \"red shoes\" puts \"shoe rack, red\" first. Exact matches should win.");
    claude.call(("Grep", json!({"pattern": "function score"})), "src/rank.js:14", 0)?;
    claude.say("`score()` only counts shared words, so their order is lost. A bonus for the whole phrase fixes that without a new index.");
    let old = "export function score(query, title) {\n  return sharedWords(query, title);\n}";
    let new = "export function score(query, title) {\n  const bonus = title.includes(query) ? PHRASE_BONUS : 0;\n  return sharedWords(query, title) + bonus;\n}";
    if let Verdict::Allowed(_) = claude.ask(edit("src/rank.js", old, new), "Edited.")? {
        claude.call(bash("npm test"), "214 passed", 3)?;
        claude.finish("Exact phrases now rank first. All 214 tests pass.");
    }
    Some(())
}

fn questions(claude: &Actor) -> Option<()> {
    claude.prompt("Move the documentation to /v2, and don't break anyone's links.");
    claude.call(bash("rg -c '/v1/' content"), "112", 0)?;
    claude.say("All 112 pages are under `/v2` now. Two things are yours to decide.");
    let options = |each: &[(&str, &str)]| {
        Vec::from_iter(each.iter().map(|(label, about)| json!({"label": label, "description": about})))
    };
    let urls = options(&[("Redirect", "301 to the v2 page"), ("Keep both", "with a canonical link")]);
    let languages =
        options(&[("German", "up to date"), ("Japanese", "nine pages behind"), ("Spanish", "half translated")]);
    let asked = json!({"questions": [
        {"question": "Should the v1 URLs stay, or redirect?", "options": urls, "multiSelect": false},
        {"question": "Which translations move too?", "options": languages, "multiSelect": true},
    ]});
    if let Verdict::Allowed(answers) = claude.ask(("AskUserQuestion", asked), "Answered.")? {
        let chosen: String = answers.iter().map(|answer| format!("\n- {answer}")).collect();
        claude.finish(&format!("The move is done, and the link checker finds nothing broken.\n{chosen}"));
    }
    Some(())
}

fn plan(claude: &Actor) -> Option<()> {
    const PLAN: &str = "# Upgrade to Postgres 16

1. Start a 16 replica, fed by **logical replication**.
2. Replay yesterday's queries against it, and compare the plans.
3. Pause writes in `pgbouncer`, copy the sequences, and switch.
4. Keep the old primary for a week.

| Step | Downtime | To undo it |
|---|---|---|
| Replica | none | Drop it |
| Switch | about 40 s | Point `pgbouncer` back |";
    claude.prompt("Plan the upgrade from Postgres 13 to 16. We can afford a minute of downtime.");
    claude.call(read("terraform/database.tf"), "engine_version = \"13.14\"", 0)?;
    claude.say("At 410 GB a dump and restore would take hours, so this goes through a replica.");
    if let Verdict::Allowed(_) = claude.ask(("ExitPlanMode", json!({"plan": PLAN})), "Approved.")?
        && let Verdict::Allowed(_) = claude.ask(bash("terraform apply -target=module.replica"), "1 added")?
    {
        claude.finish("The replica is up and copying. It should catch up in about two hours.");
    }
    Some(())
}

fn closing_question(claude: &Actor) -> Option<()> {
    claude.prompt("The cart and the invoice differ by a cent on discounted items.");
    let per_line = "const cents = lines.map((line) => Math.round(line.price * 100));\nreturn sum(cents) / 100;";
    claude.call(edit("src/cart.js", "return round(sum(prices));", per_line), "Edited.", 0)?;
    claude.call(bash("npm test"), "96 passed, 1 failed: checkout.spec.ts", 0)?;
    claude.git("git add . && git commit -qm 'Round each line'");
    claude.finish(
        "I found and fixed it: `total()` rounded **once at the end**, while invoices round per line.

- `src/cart.js` sums in whole cents, with four new tests.
- One end-to-end test, `checkout.spec.ts`, still fails. It looks unrelated.

Shall I open the pull request now, or fix that test first?",
    );
    claude.next_prompt()?;
    claude.call(bash("npx playwright test checkout.spec.ts"), "1 passed", 4)?;
    if let Verdict::Allowed(_) = claude.ask(bash("git push -u origin HEAD && gh pr create --fill"), "Created.")? {
        claude
            .finish("That test passes on a second run, and the [pull request](https://example.com/pull/812) is open.");
    }
    Some(())
}

fn subagent(claude: &Actor) -> Option<()> {
    claude.prompt("Limit each API key to 100 requests a minute.");
    claude
        .say("The middleware is there already, with a lower limit. A subagent is changing it while I write the tests.");
    let is_allowed =
        claude.subagent_asks("Raise the limit", edit("src/limit.js", "const LIMIT = 60;", "const LIMIT = 100;"))?;
    claude.finish(if is_allowed { "Each key now gets 100 requests a minute." } else { "The limit stays at 60." });
    Some(())
}

fn finished(claude: &Actor) -> Option<()> {
    claude.prompt("The product list is slow on phones. Find out why and fix it.");
    claude.call(edit("src/Tile.jsx", "<img src={url} />", "<img src={url} loading=\"lazy\" />"), "Edited.", 0)?;
    claude.git("git add . && git commit -qm 'Load images lazily' && git -C ../../shop merge -q --no-edit $(git rev-parse HEAD)");
    claude.finish(
        "Largest paint went from 3.1 s to 1.9 s.

The list loaded all 48 images at once. Those below the fold now wait:

```jsx
<img src={url} loading=\"lazy\" />
```

| On slow 4G | Before | After |
|---|---|---|
| Largest paint | 3.1 s | 1.9 s |
| Transferred | 4.8 MB | 0.9 MB |",
    );
    Some(())
}

fn at_work(claude: &Actor) -> Option<()> {
    claude.prompt("Rebuild the login screen from the new design, and keep biometric sign-in.");
    claude.say("The layout is done. I am working through the states: error, loading and locked out.");
    for _ in 0..6 {
        claude.call(edit("LoginScreen.kt", "Column {", "Column(Modifier.imePadding()) {"), "Edited.", 8)?;
        claude.call(bash("./gradlew assemble"), "BUILD SUCCESSFUL", 20)?;
    }
    claude.finish("The login screen matches the design in all four states.");
    Some(())
}

fn in_background(claude: &Actor) -> Option<()> {
    claude.prompt("Deploy 4.2 to staging and keep an eye on it.");
    claude.finish_with("The rollout has begun, and I am following its log.", json!([{"id": "b1", "type": "shell"}]));
    Some(())
}

fn at_the_limit(claude: &Actor) -> Option<()> {
    claude.prompt("Go on with this, and tell me when it is ready for review.");
    claude.hook("StopFailure", json!({"error": "rate_limit"}));
    Some(())
}

fn approval(claude: &Actor) -> Option<()> {
    claude.prompt("Write the memo for March's refunds.");
    claude.declare("purple", "TK-4388 Approve the refund memo");
    claude.finish("The memo is in `memos/march.md`: **41 refunds, €3,208 in all**. Two are above €500, so it needs your approval.");
    claude.next_prompt()?;
    claude.declare("green", "");
    claude.think(3)?;
    claude.finish("I have noted that in the memo.");
    Some(())
}

fn paste(claude: &Actor) -> Option<()> {
    claude.prompt("Rotate the API token for staging.");
    claude.declare("orange", "Paste the new staging token");
    claude.finish("I cannot sign in to the provider. Make a token there, and put it in `.env.staging`.");
    claude.next_prompt()?;
    claude.declare("green", "");
    claude.call(bash("./scripts/check-token staging"), "valid", 3)?;
    claude.finish("The new token works.");
    Some(())
}

fn parked(claude: &Actor) -> Option<()> {
    claude.prompt("List what still depends on the old admin.");
    claude.finish("Only the refund screen does. It can go after the next release.");
    claude.declare("pink", "until the release");
    Some(())
}
