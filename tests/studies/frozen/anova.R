# Writes anova_data.csv and anova_tests.csv. Run from this folder; needs afex and emmeans.
set.seed(1)
data <- expand.grid(
  level = c("low", "mid", "high"), method = c("a", "b", "c", "d"), "repeat" = 1:4,
  noise = c("weak", "strong"), classes = c("few", "some", "many")
)
data$dataset <- interaction(data$classes, data$noise, data$`repeat`)
code <- lapply(data, as.integer)
# Errors differ by method, so that sphericity fails.
data$mcc <- round(
  0.3 * code$classes + 0.2 * code$method * code$noise + 0.05 * code$level * code$method +
    rnorm(24)[code$dataset] + rnorm(nrow(data), sd = code$method / 2), 4
)
fit <- afex::aov_ez("dataset", "mcc", data, between = c("classes", "noise"), within = c("method", "level"))

plain <- anova(fit, correction = "none", es = "ges")
corrected <- anova(fit, correction = "GG")
effects <- data.frame(
  test = "anova", effect = rownames(plain), at = "", first = "", second = "", difference = NA,
  df = plain$`num Df`, df_error = plain$`den Df`, statistic = plain$F,
  epsilon = corrected$`num Df` / plain$`num Df`, p = corrected$`Pr(>F)`, eta_squared = plain$ges
)
post_hoc <- function(factor, by = NULL) {
  found <- summary(pairs(emmeans::emmeans(fit, factor, by = by, model = "multivariate"), adjust = "holm"))
  sides <- do.call(rbind, strsplit(as.character(found$contrast), " - "))
  data.frame(
    test = "post-hoc", effect = factor, at = if (is.null(by)) "" else paste0(by, "=", found[[by]]),
    first = sides[, 1], second = sides[, 2], difference = found$estimate,
    df = 1, df_error = found$df, statistic = found$t.ratio, epsilon = NA, p = found$p.value, eta_squared = NA
  )
}
pairs <- c(lapply(c("classes", "noise", "method", "level"), post_hoc), list(post_hoc("method", "level")))

write.csv(data[c("classes", "noise", "repeat", "method", "level", "mcc")], "anova_data.csv", row.names = FALSE, quote = FALSE)
write.csv(do.call(rbind, c(list(effects), pairs)), "anova_tests.csv", row.names = FALSE, quote = FALSE)
