# bnlearn's version of each job: Rscript SCRIPT JOB INPUT OUTPUT [SETTING], or SCRIPT tabu INPUT...
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]

read_table <- function(path) {
  data <- if (file.size(path) < 1e6) {
    read.csv(path, stringsAsFactors = TRUE, na.strings = "")
  } else {
    data.table::fread(path, stringsAsFactors = TRUE, na.strings = "", data.table = FALSE, nThread = cores)
  }
  data[] <- lapply(data, function(column) if (is.integer(column) && !is.factor(column)) as.double(column) else column)
  data
}

write_table <- function(data, path) {
  if (prod(dim(data)) < 1e5) write.csv(data, path, row.names = FALSE) else data.table::fwrite(data, path, nThread = cores)
}

cores <- as.integer(Sys.getenv("BENCH_CORES", "1"))
if (job == "tabu") {
  for (path in arguments[-1]) write_table(arcs(tabu(read_table(path))), paste0(path, ".arcs"))
} else {
  data <- read_table(arguments[2])
  setting <- as.integer(arguments[4])
  result <- switch(job,
    quantile = , interval = , hartemink = discretize(data, method = job, breaks = setting),
    dedup = dedup(data),
    bootstrap = boot.strength(data, R = setting, algorithm = "hc", cluster = parallel::makeForkCluster(cores))
  )
  write_table(result, arguments[3])
}
