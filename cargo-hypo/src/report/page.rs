//! The report's HTML page: a table of all properties, and a section for each.

use super::html::{Html, html};
use super::plots;
use super::summary::Summary;
use crate::suite::{Property, target_label};
use crate::text::{counted, shortened};

const COLUMNS: [&str; 8] = [
    "Property",
    "Result",
    "Valid",
    "Rejected",
    "Repeated",
    "Pinned or stored",
    "Kept or edited",
    "Time",
];
const MOST_SCORES: usize = 12;
const LONGEST_LINE: usize = 20_000;

/// One property's part of the page.
pub struct Run<'a> {
    pub property: &'a Property,
    /// The report, if the test failed.
    pub failure: Option<String>,
    pub summary: Summary,
    /// Seconds of fuzzing, and the edges covered by then.
    pub coverage: Vec<(f64, f64)>,
}

pub fn render(packages: &str, runs: &[Run]) -> String {
    let failed = runs.iter().filter(|run| run.failure.is_some()).count();
    let valid = runs.iter().map(|run| run.summary.valid()).sum();
    let mut order: Vec<(usize, &Run)> = runs.iter().enumerate().collect();
    order.sort_by_key(|(_, run)| run.failure.is_none());
    let page = html!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hypo: {}</title><style>{}</style></head>
<body><header><h1>{}</h1><p>{}, {} failed, {} generated</p></header>
<div class="wide"><table><thead><tr>{}</tr></thead>
<tbody>{}</tbody></table></div>
{}</body></html>
"#,
        packages,
        Html(include_str!("style.css").into()),
        packages,
        counted(runs.len(), "property"),
        failed,
        counted(valid, "valid example"),
        Html::from_iter(COLUMNS.map(|name| html!("<th>{}</th>", name))),
        order.iter().map(|&(id, run)| row(id, run)).collect::<Html>(),
        order.iter().map(|&(id, run)| section(id, run)).collect::<Html>(),
    );
    page.0
}

fn result(run: &Run) -> Html {
    let word = if run.failure.is_some() { "failed" } else { "passed" };
    html!(r#"<span class="result {}">{}</span>"#, word, word)
}

fn row(id: usize, run: &Run) -> Html {
    let (key, summary) = (&run.property.key, &run.summary);
    let time = (summary.valid() > 0).then(|| plots::duration(summary.times.iter().sum()));
    let counts =
        [summary.valid(), summary.rejected, summary.repeated, summary.replayed, summary.kept];
    html!(
        "<tr><td><a href=\"#p{}\">{}</a> <small>{}</small></td><td>{}</td>{}<td>{}</td></tr>\n",
        id,
        key.path,
        target_label(key),
        result(run),
        Html::from_iter(counts.map(|count| html!("<td>{}</td>", count))),
        time.unwrap_or_default(),
    )
}

fn section(id: usize, run: &Run) -> Html {
    let summary = &run.summary;
    html!(
        r#"<section id="p{}"><h2>{} {}</h2><p class="counts">{} valid, {} rejected, {} repeated</p>
{}{}<div class="plots">{}</div>{}</section>
"#,
        id,
        run.property.key.path,
        result(run),
        summary.valid(),
        summary.rejected,
        summary.repeated,
        summary
            .all_sizes
            .warning()
            .map(|text| html!("<p><mark>{}</mark></p>", text))
            .unwrap_or_default(),
        run.failure.as_deref().map(failure).unwrap_or_default(),
        figures(run),
        samples(summary),
    )
}

fn failure(report: &str) -> Html {
    let line = |line: &str| match line.strip_prefix("Pin it:") {
        // Users paste this line, so it is never shortened.
        Some(pin) => html!("Pin it:    <mark>{}</mark>\n", pin.trim()),
        None => html!("{}\n", shortened(line, LONGEST_LINE)),
    };
    html!("<pre class=\"failure\">{}</pre>\n", report.lines().map(line).collect::<Html>())
}

fn figures(run: &Run) -> Html {
    let summary = &run.summary;
    let mut figures = Vec::new();
    if summary.valid() > 0 {
        figures.extend([plots::sizes(&summary.sizes), plots::times(&summary.times)]);
    }
    let scores = summary.scores.iter().take(MOST_SCORES);
    figures.extend(scores.map(|(label, points)| plots::scores(label, points)));
    if !run.coverage.is_empty() {
        figures.push(plots::coverage(&run.coverage));
    }
    if !summary.rules.is_empty() {
        figures.push(rules(summary));
    }
    if !summary.events.is_empty() {
        figures.push(plots::shares(
            "Events, among valid examples",
            &summary.events,
            summary.valid(),
        ));
    }
    if summary.rejected > 0 {
        let tried = summary.valid() + summary.rejected;
        figures.push(plots::shares("Rejections, among all examples", &summary.reasons, tried));
    }
    figures.into_iter().collect()
}

fn rules(summary: &Summary) -> Html {
    let rows = summary.rules.iter().map(|(name, &[ran, refused, ready, waiting])| {
        let share = (100 * ready).div_ceil((ready + waiting).max(1));
        let class = if ran == 0 { "failed" } else { "" };
        let cells = html!("<td>{}</td><td>{}</td><td>{}%</td>", ran, refused, share);
        html!(r#"<tr class="{}"><td>{}</td>{}</tr>"#, class, name, cells)
    });
    let head = ["Rule", "Ran", "Refused", "Ready"].map(|name| html!("<th>{}</th>", name));
    let (head, rows) = (Html::from_iter(head), rows.collect::<Html>());
    let table = html!("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>", head, rows);
    plots::captioned("Steps, among valid examples", table)
}

fn samples(summary: &Summary) -> Html {
    if summary.valid() == 0 {
        return html!("<p>The test ended before it generated a valid example.</p>");
    }
    let samples = summary.samples().map(|sample| {
        let size = counted(sample.size as usize, "choice");
        let note = if sample.failed { ", failed" } else { "" };
        html!("<li><small>{}{}</small><pre>{}</pre></li>\n", size, note, sample.text)
    });
    let list = html!(r#"<ul class="samples">{}</ul>"#, samples.collect::<Html>());
    html!("<details open><summary>Sample inputs, small to large</summary>{}</details>", list)
}
