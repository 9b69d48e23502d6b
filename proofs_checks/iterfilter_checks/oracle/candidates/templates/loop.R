# Save this as mine.R, put your estimator in my_mean, and run:
#
#     iterfilter check --command "Rscript mine.R"
#
# It needs one package: install.packages("jsonlite").

# X is an n by d matrix, and either may be 1: write X[rows, , drop = FALSE].
# sigma is NULL under --sigma unknown. request also has f, variance, threshold and seed.
# Return the mean, or a list with mean and, optionally, weights and steps.
# steps is a list of lists, each with direction and weights.
my_mean <- function(X, eta, sigma, request) {
  colMeans(X)
}

# ---- The rest speaks version 1 of iterfilter's protocol, and needs no change. ----

# R's own reading of numbers can be wrong in the last digit, and jsonlite's is not.
read_request <- function(line) {
  request <- jsonlite::parse_json(line)
  # Each cell goes through as.double, as NaN and the infinities come as strings.
  cells <- rapply(request$X, as.double, how = "unlist")
  request$X <- matrix(cells, nrow = length(request$X), byrow = TRUE)
  request
}

json_array <- function(values) {
  if (is.complex(values) && isTRUE(all(Im(values) == 0))) values <- Re(values)
  if (!is.numeric(values) && !is.logical(values)) stop("the answer must hold real numbers", call. = FALSE)
  paste0("[", paste(sprintf("%.17g", as.double(values)), collapse = ","), "]")
}

json_step <- function(step) {
  paste0('{"direction": ', json_array(step[["direction"]]), ', "weights": ', json_array(step[["weights"]]), "}")
}

result_fields <- function(result) {
  if (!is.list(result)) result <- list(mean = result)
  text <- paste0('"mean": ', json_array(result[["mean"]]))
  if (!is.null(result[["weights"]])) text <- paste0(text, ', "weights": ', json_array(result[["weights"]]))
  if (is.list(result[["steps"]])) {
    text <- paste0(text, ', "steps": [', paste(vapply(result[["steps"]], json_step, ""), collapse = ", "), "]")
  }
  text
}

error_field <- function(failure) {
  call <- conditionCall(failure)
  place <- if (is.null(call)) "" else paste0(" (in ", deparse(call)[1], ")")
  paste0('"error": ', jsonlite::toJSON(paste0(conditionMessage(failure), place), auto_unbox = TRUE))
}

serve <- function(estimator) {
  if (!requireNamespace("jsonlite", quietly = TRUE)) {
    message('This needs a package: install.packages("jsonlite")')
    quit(status = 1)
  }
  requests <- file("stdin", open = "r")
  while (length(line <- readLines(requests, n = 1)) > 0) {
    request <- read_request(line)
    set.seed(request$seed)
    fields <- tryCatch(result_fields(estimator(request$X, request$eta, request$sigma, request)), error = error_field)
    cat(sprintf('{"id": %d, ', request$id), fields, "}\n", sep = "")
    flush(stdout())
  }
}

serve(my_mean)
