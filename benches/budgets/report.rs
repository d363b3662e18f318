//! The report prints one line for each figure.

#[derive(Default)]
pub struct Report {
    pub has_miss: bool,
}

impl Report {
    fn line(&mut self, is_met: bool, what: &str, figure: f64, unit: &str, target: &str, detail: &str) {
        self.has_miss |= !is_met;
        println!("{:4} {what:52} {figure:7.2} {unit:2} {target:16} {detail}", if is_met { "ok" } else { "MISS" });
    }

    pub fn at_most(&mut self, what: &str, figure: f64, most: f64, unit: &str, detail: &str) {
        self.line(figure <= most, what, figure, unit, &format!("at most {most}"), detail);
    }

    /// The target is for the 95th percentile of these milliseconds.
    pub fn delay(&mut self, what: &str, most: f64, samples: Vec<f64>) {
        let median = format!("median {:.0} ms", percentile(&samples, 0.5));
        self.at_most(&format!("{what}, 95th percentile"), percentile(&samples, 0.95), most, "ms", &median);
    }

    pub fn at_least(&mut self, what: &str, figure: f64, least: f64, unit: &str, detail: &str) {
        self.line(figure >= least, what, figure, unit, &format!("at least {least}"), detail);
    }
}

/// `share` is 0.5 for the median.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}
