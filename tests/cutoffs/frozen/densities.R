# Writes densities.json. Run from this folder with R 4.2: later versions sample the kernel differently.
set.seed(1)
samples <- lapply(list(
  small = rnorm(60, 1, 2),
  mixture = c(rgamma(1100, 1.5), rgamma(100, 40, 3)),
  skewed = rlnorm(700, -8, 1.5)
), signif, 6)
kernels <- c("gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine")
every <- seq(1, 512, 7)

# The first point after the highest peak from which the density rises. R's FFT leaves round-off of about 1e-16 in
# empty stretches, which the margin passes over.
first_minimum <- function(estimate) {
  after <- which.max(estimate$y):512
  estimate$x[after][which(diff(estimate$y[after]) > 1e-13 * max(estimate$y))[1]]
}

# The kernel and bandwidth whose distribution function lies nearest to the empirical one.
nearest <- function(x, bandwidths, summarise) {
  tried <- expand.grid(kernel = kernels, bandwidth = names(bandwidths), stringsAsFactors = FALSE)
  distances <- mapply(function(kernel, rule) {
    estimate <- density(x, bw = bandwidths[[rule]], kernel = kernel)
    area <- c(0, cumsum(head(estimate$y, -1) + tail(estimate$y, -1)))
    summarise(abs(approx(estimate$x, area / max(area), x)$y - ecdf(x)(x)))
  }, tried$kernel, tried$bandwidth)
  as.list(tried[which.min(distances), ])
}

frozen <- lapply(samples, function(x) {
  bandwidths <- suppressWarnings(list(
    nrd0 = bw.nrd0(x), nrd = bw.nrd(x), ucv = bw.ucv(x), bcv = bw.bcv(x),
    # The default tolerance leaves two digits.
    SJ = bw.SJ(x, tol = 1e-12 * sd(x))
  ))
  list(
    values = x,
    bandwidths = bandwidths,
    grid = density(x, adjust = 1.5)$x[every],
    densities = sapply(kernels, function(k) density(x, kernel = k, adjust = 1.5)$y[every], simplify = FALSE),
    minima = lapply(c("0.5" = 0.5, "1" = 1, "2" = 2), function(a) first_minimum(density(x, adjust = a))),
    nearest = list(max = nearest(x, bandwidths, max), mean = nearest(x, bandwidths, mean))
  )
})
jsonlite::write_json(frozen, "densities.json", digits = I(12), auto_unbox = TRUE, na = "null")
