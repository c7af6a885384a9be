# Run in this folder with R 4.2 and limma 3.54: Rscript models.R
library(limma)
set.seed(1)
options(contrasts = c("contr.sum", "contr.poly"))
save <- function(table, name) write.csv(table, paste0(name, ".csv"))

sheet <- expand.grid(time = c("t1", "t2", "t3"), group = c("control", "treated"))[rep(1:6, c(2, 5, 3, 4, 2, 6)), ]
sheet$batch <- factor(rep(c("a", "b"), 11))
sheet$age <- round(runif(22, 20, 60))
rownames(sheet) <- paste0("s", 1:22)
x <- round(matrix(rnorm(40 * 22), 40) * exp(rnorm(40, sd = 0.5)) + outer(rnorm(40), as.integer(sheet$time)), 3)
dimnames(x) <- list(paste0("g", 1:40), rownames(sheet))
x[1:10, ][sample(220, 20)] <- NA
save(sheet, "unbalanced_design")
save(x, "unbalanced_expression")

type_three <- function(y) {
  fit <- lm(y ~ batch + age + time * group, sheet)
  dropped <- drop1(fit, ~ age + time + group + time:group)
  c(setNames(dropped[-1, "Sum of Sq"], rownames(dropped)[-1]), total = sum((y - mean(y, na.rm = TRUE))^2, na.rm = TRUE))
}
save(t(apply(x, 1, type_three)), "unbalanced_sums")

cell <- interaction(sheet$time, sheet$group)
cells <- lmFit(x, model.matrix(~ 0 + cell))
save(setNames(data.frame(cells$coefficients), levels(cell)), "unbalanced_means")
weights <- cbind(at_t3 = c(0, 0, -1, 0, 0, 1), average = c(-1, -1, -1, 1, 1, 1) / 3, change = c(1, 0, -1, -1, 0, 1))
compared <- eBayes(contrasts.fit(cells, weights))
interval <- topTable(compared, "at_t3", Inf, confint = TRUE, sort.by = "none")
save(data.frame(compared$coefficients, t = compared$t, p = compared$p.value, interval[c("CI.L", "CI.R")]), "limma")

visits <- expand.grid(time = c("t1", "t2", "t3"), subject = paste0("m", 1:7))
visits$group <- factor(ifelse(as.integer(visits$subject) <= 3, "a", "b"))
rownames(visits) <- paste0("s", 1:21)
y <- round(matrix(rnorm(6 * 21), 6) + matrix(rnorm(6 * 7), 6)[, visits$subject], 3)
dimnames(y) <- list(paste0("g", 1:6), rownames(visits))
save(visits, "repeated_design")
save(y, "repeated_expression")
repeated <- function(values) {
  wide <- lm(t(matrix(values, 3)) ~ group, visits[visits$time == "t1", ])
  tests <- car::Anova(wide, idata = data.frame(time = factor(1:3)), idesign = ~time, type = 3)
  summary(tests, multivariate = FALSE)$univariate.tests[-1, "Sum Sq"]
}
save(t(suppressWarnings(apply(y, 1, repeated))), "repeated_sums")
