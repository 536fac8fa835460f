#include "io/trace/trace.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/refusal.h"
#include "tests/support/scratch_folder.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Trace Read(std::string_view text, const TraceOptions& options = {}) {
  const ScratchFolder folder;
  return ReadTrace(folder.Write("load.csv", text), options);
}

std::vector<std::string> Describe(const Trace& trace) {
  std::vector<std::string> lines;
  for (const auto& [time, value] : trace.samples) lines.push_back(fmt::format("{} {}", FormatTime(time), value));
  return lines;
}

TEST(Trace, EveryExportGivesTheCleanFilesResult) {
  const struct {
    const char* name;
    const char* text;
  } cases[] = {
      {"clean", "time,load\n1706706000,35.5\n1706706060,1200\n"},
      {"no header", "1706706000,35.5\n1706706060,1200"},
      {"milliseconds", "t,v\r\n1706706000000,35.5\r\n1706706060000,1.2e3\r\n"},
      {"nanoseconds", "t,v\r1706706000000000000,35.5\r1706706060000000000,+1200\r"},
      {"Grafana",
       "\ufeffsep=,\r\n\"Time\",\"sum(x{a=\"\"b\"\"})\"\r\n2024-01-31 13:00:00,35.5\r\n2024-01-31 13:01:00,1.2 K"},
      {"Grafana with units", "Time,v\n2024-01-31 13:00:00,35.5 req/s\n2024-01-31 13:01:00,1.20K req/s\n"},
      {"bytes", "Time,v\n2024-01-31 13:00:00,35.5 B\n2024-01-31 13:01:00,1.2 kB\n"},
      {"pandas", ",ds,y\n0,2024-01-31 14:00:00+01:00,35.5\n1,2024-01-31 14:01:00+01:00,1200.0\n"},
      {"an unnamed pandas series", ",0\n2024-01-31T13:00:00.000Z,35.5\n2024-01-31T13:01:00.000Z,1200\n"},
      {"German spreadsheet", "Zeit;Last;\n31.01.2024 13:00;35,5;\n31.01.2024 13:01;1.200,0;\n;;\n"},
      {"American spreadsheet", "Time,Load\n1/31/24 1:00 PM,35.5\n1/31/24 1:01 PM,\"1,200\"\n"},
      {"French spreadsheet", "t\tv\n31/01/2024 13:00\t35,5\n31/01/2024 13:01\t1\u202f200\n"},
      {"month names", "t|v\n31 JAN 2024 13:00:00 UTC|35.5\n31 Jan 2024 13:01:00 UTC|1200\n"},
      {"date and clock apart", "date,time,v\n2024-01-31,13:00,35.5\n2024-01-31,13:01,1200\n"},
      {"titles", "Shop load\nExported,2024-02-03\n\ntime,load\n1706706000,35.5\n \n1706706060,1200\n"},
      {"a heading in Latin-1", "Zeit;Qualit\xe9\n1706706000;35,5\n1706706060;1200\n"},
      {"a heading in brackets", "[time],[load]\n1706706000,35.5\n1706706060,1200\n"},
      {"a date's comma without quotes", "t,v\n1/31/2024, 1:00:00 PM,35.5\n1/31/2024, 1:01:00 PM,1200\n"},
      {"query_range", R"({"status":"success","data":{"resultType":"matrix","result":[{"metric":{"a":"b"},
         "values":[[1706706000,"35.5"],[1706706060.000,"1200"],[1706706120,"NaN"]]}]}})"},
      {"promtool's JSON", R"([{"metric":{},"values":[[1706706000,"35.5"],[1706706060,"1200"]]}])"},
      {"promtool", "rpm{a=\"b\", c=\"d\"} =>\r\n35.5 @[1706706000]\r\n1200 @[1706706060]\r\n+Inf @[1706706120]\r\n"},
      {"text before the load", "t,pod,v,w\n1706706000,web-1,35.5,1\n1706706060,web-1,1200,2\n"},
      {"a note of two lines", "t,v,note\n1706706000,35.5,\"one\ntwo\"\n1706706060,1200,\n"},
      {"bare quotes in a heading", "t,up{job=\"web\"}\n1706706000,35.5\n1706706060,1200\n"},
      {"the time last", ",v,t\n0,35.5,1706706000\n1,1200,1706706060\n"},
      {"newest first", "t,v\n1706706060,1200\n1706706000,35.5\n"},
      {"two exports joined", "t,v\n1706706000,35.5\nt,v\n1706706000,35.5\n1706706060,1200\n"},
      {"gaps", "t,v\n1706705880,\n1706705940,NaN\n1706706000,35.5\n1706706060,1200\n1706706120,#DIV/0!\n"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_THAT(Describe(Read(c.text)), ElementsAre("2024-01-31T13:00:00Z 35.5", "2024-01-31T13:01:00Z 1200"));
  }
}

TEST(Trace, RefusalsNameThePlaceAndCause) {
  const struct {
    std::string_view text;
    const char* message;
  } cases[] = {
      {"", "load.csv: is empty"},
      {"time,load\n", "load.csv: has a header but no rows"},
      {"{} =>\nNaN @[1706706000]\n", "load.csv: is the result of a Prometheus query that is never a number"},
      {"t,v\n45322.5,1\n45322.6,2\n", "format the column as dates"},
      {"t,v\n202401311300,1\n202401311301,2\n", "has no column of times"},
      {{"PK\3\4\0\0\b\0", 8}, "load.csv: is not text"},
      {{"\xff\xfet\0\0\xdc,\0", 8}, "load.csv: is not text"},
      {"t,v\n01/01/2024,1\n01/02/2024,2\n", "load.csv:3: \"01/02/2024\" could have the day or the month first"},
      {"t,v\n13/01/2024,1\n01/14/2024,2\n", ":3: \"01/14/2024\" is not a time"},
      {"t,v\n2024-02-28,1\n2024-02-30,2\n", ":3: \"2024-02-30\" is not a time"},
      {"t,v\n1706706000,987\n1706706060,\"1,234\"\n", ":3: \"1,234\" could be 1234 or 1.234"},
      {"t;v\n1706706000;987\n1706706060;1.234\n", ":3: \"1.234\" could be 1.234 or 1234"},
      {"t,v\n1706706000,987\n1706706060,1,234\n", ":3: has 3 cells, but the table has 2 columns"},
      {"t,v\r\n1706706000,1\r\n\r\n1706706060,about 2\r\n", ":4: \"about 2\" is not a number"},
      {"t,v\n1706706000,1\n1706706060,1e999\n", ":3: \"1e999\" is not a number"},
      {"t,v\n1706706000,900 ms\n1706706060,1.1 s\n", R"(:3: "1.1 s" has another unit than "900 ms" on line 2)"},
      {"t,v\n1706706000,1\n1706706060,2\nTotal,3\n", ":4: \"Total\" is not a time"},
      {"t,v\n17067O6000,1\n1706706060,2\n1706706120,2\n", ":2: \"17067O6000\" is not a time"},
      {"t,v\n1706706000,1\n1706706060,2\n1706706000,3\n", ":4: \"1706706000\" has another value on line 2"},
      {"t,v,n\n1706706000,1,\n1706706060,2,\"a\n1706706120,3,\n", ":3: a quote opens here"},
      {"t,v,n\n1706706000,1,\n1706706060,2,\"a\n1706706120,3,\"b\"\n", ":3: a quote opens here"},
      {"t,v\n1706706000,5 req/pod\n", R"(:2: the unit "req/pod" is not a rate per second)"},
      {"t,Orders per hour\n1706706000,5 req/m\n", R"(:2: the values are in "req/m", but the heading)"},
      {"t,v (millions)\n1706706000,1e308\n", R"(:2: "1e308" is too large)"},
      {"t,v\n31 janvier 2024 13:00,1\n", R"(:2: "31 janvier 2024 13:00" has a time of day, but no date)"},
      {"t,v\n2024-01-31 07:00 CST,1\n",
       ":2: \"2024-01-31 07:00 CST\" is in CST, and such a name can stand for several"},
      {"t,pod\n1706706000,web\n", ":2: there are times but no column of numbers"},
      {"a,b,t\n1,2,1706706000\n", R"(give --column one of "a", "b")"},
  };
  for (const auto& c : cases) EXPECT_THAT(RefusalOf([&] { Read(c.text); }), HasSubstr(c.message));
}

TEST(Trace, Utf16IsReadInEitherByteOrder) {
  const std::u16string text = u"\ufeff\"Time\"\t\"caf\u00e9 \U0001F6D2\"\r\n2024-01-31 13:00:00\t35.5";
  for (const int first_shift : {0, 8}) {
    std::string bytes;
    for (const char16_t unit : text) {
      bytes += {static_cast<char>(unit >> first_shift), static_cast<char>(unit >> (8 - first_shift))};
    }
    EXPECT_EQ(Read(bytes).column, "caf\u00e9 \U0001F6D2");
    EXPECT_THAT(Describe(Read(bytes)), ElementsAre("2024-01-31T13:00:00Z 35.5"));
  }
}

TEST(Trace, ARateBecomesPerSecondAndANoteSaysSo) {
  const struct {
    const char* heading;
    const char* cell;
    double want;
    const char* note;
  } cases[] = {
      {"web", "7.2K req/m", 120, "divided by 60;"},
      {"web", "7200 ops/min", 120, "divided by 60;"},
      {"web", "7200/min", 120, "divided by 60;"},
      {"web", "7.2k rpm", 120, "divided by 60;"},
      {"web", "7200 orders per hour", 2, "divided by 3600;"},
      {"web", "7200 req/5m", 24, "divided by 300;"},
      {"web", "8.64 million req/day", 100, "divided by 86400;"},
      {"web", "60 KiB/min", 1024, "divided by 60;"},
      {"Requests per minute", "7200", 120, "divided by 60;"},
      {"Requests per minute", "7200 req/m", 120, "divided by 60;"},
      {"Requests/min (avg)", "7200", 120, "divided by 60;"},
      {"web [req/m]", "7200", 120, "divided by 60;"},
      {"web\n(UTC),(1/h)", "7200", 2, "divided by 3600;"},
      {"orders_per_hour{path=\"/a\"}", "7200", 2, "divided by 3600;"},
      {"RequestsPerMinute", "7200", 120, "divided by 60;"},
      {"Throughput (RPM)", "7200", 120, "divided by 60;"},
      {"Requests (thousands)", "7", 7000, "multiplied by 1000"},
      {"kreq/min", "6", 100, "multiplied by 1000 and divided by 60;"},
      {"web", "45%", 45, "the unit \"%\" is not converted"},
      {"web", "500m", 500, "the unit \"m\" is not converted"},
      {"web", "3 GC/s", 3, "the unit \"GC/s\" is not converted"},
      {"web", "3 Tasks", 3, "the unit \"Tasks\" is not converted"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(fmt::format("{}: {}", c.heading, c.cell));
    const Trace trace = Read(fmt::format("t,{}\n1706706000,{}\n", c.heading, c.cell));
    EXPECT_DOUBLE_EQ(trace.samples.front().value, c.want);
    EXPECT_THAT(trace.notes, testing::Contains(HasSubstr(c.note)));
  }
}

TEST(Trace, AMultipleIsAppliedWithoutANote) {
  const std::pair<const char*, double> cases[] = {{"2B req/s", 2e9}, {"2 B", 2},      {"2 Mb/s", 2e6},
                                                  {"2 kp/s", 2e3},   {"2 Gbps", 2e9}, {"2 kreq/s", 2e3},
                                                  {"2 MiB", 0x1p21}};
  for (const auto& [cell, want] : cases) {
    const Trace trace = Read(fmt::format("t,v\n1706706000,{}\n", cell));
    EXPECT_EQ(trace.samples.front().value, want) << cell;
    EXPECT_THAT(trace.notes, ElementsAre()) << cell;
  }
}

TEST(Trace, AHeadingThatOnlyResemblesAUnitChangesNothing) {
  for (const char* heading : {"sum(rate(requests_total[5m]))", "sum(orders_per_minute) / 60", "up{every=\"per hour\"}",
                              "GET /api/day", "shop/day-planner", "shop/d", "rpm-mirror", "web-7rpm",
                              "requests per pod", "5 min average", "traffic (MB/s)"}) {
    const Trace trace = Read(fmt::format("t,{}\n1706706000,7200\n", heading));
    EXPECT_EQ(trace.samples.front().value, 7200) << heading;
    EXPECT_THAT(trace.notes, ElementsAre()) << heading;
  }
}

TEST(Trace, ColumnsAreSummedByListOrPattern) {
  const std::string text =
      ",t,web-a,web-b,zone,db,Total "
      "requests\n0,1706706000,1,2,eu,4,7\n1,1706706060,,20,eu,40,60\n2,1706706120,,,eu,400,400\n";
  const auto values = [&](const char* column) {
    std::vector<double> all;
    for (const Trace::Sample& sample : Read(text, {.column = column}).samples) all.push_back(sample.value);
    return all;
  };
  EXPECT_THAT(values("*"), ElementsAre(7, 60, 400));
  EXPECT_THAT(values("WEB-*"), ElementsAre(3, 20));
  EXPECT_THAT(values("w*-*b, db"), ElementsAre(6, 60, 400));
  EXPECT_THAT(values("3,web-a,6"), ElementsAre(5, 40, 400));
  EXPECT_EQ(Read(text, {.column = "web-*"}).column, "web-a + web-b");
  EXPECT_THAT(RefusalOf([&] { values("db,api-*"); }), HasSubstr(R"(:1: no column of loads is named "api-*")"));
  EXPECT_THAT(RefusalOf([&] { values("db,"); }), HasSubstr(R"(no column of loads is named "")"));
  EXPECT_THAT(RefusalOf([] { Read("t,a,b\n1706706000,1 req/s,2 ms\n", {.column = "*"}); }),
              HasSubstr(R"(:2: values in "ms" cannot be added to values in "req/s")"));
  EXPECT_EQ(Read("t,a,b,\"a,b\"\n1706706000,1,2,9\n", {.column = "a,b"}).samples.front().value, 9);
}

TEST(Trace, ADateIsReadAsBrowsersAndPortalsPrintIt) {
  for (const char* date : {"1/31/2024, 1:05:09.000 PM",
                           "1/31/2024, 1:05:09\u202fPM",
                           "31/01/2024, 1:05:09 pm",
                           "2024-01-31, 1:05:09 p.m.",
                           "31/1/2024, 1:05:09 p.\u00a0m.",
                           "31.1.2024, 13:05:09",
                           "31.1.2024 klo 13.05.09",
                           "31/1/2024, 13.05.09",
                           "31. 1. 2024 13:05:09",
                           "2024. 01. 31. 13:05:09",
                           "2024-01-31 13 h 05 min 09 s",
                           "31.01.2024 г., 13:05:09 ч.",
                           "13:05:09 31/1/2024",
                           "2024/1/31 下午1:05:09",
                           "2024. 1. 31. 오후 1:05:09",
                           "2024年1月31日 13:05:09",
                           "\u200e1\u200e/\u200e31\u200e/\u200e2024 \u200e1:05:09 PM",
                           "Wed Jan 31 2024 14:05:09 GMT+0100 (Central European Standard Time)",
                           "Wed, 31 Jan 2024 13:05:09 GMT",
                           "Wednesday, January 31, 2024 at 8:05:09 AM GMT-5",
                           "1/31/2024, 6:35:09 PM GMT+5:30",
                           "2/1/2024, 24:05:09 UTC+11:00",
                           "Jan 31, 2024 @ 13:05:09.000",
                           "2024-01-31 14:05:09 +0100 CET",
                           "2024-01-31 13:05:09,000"}) {
    const TraceOptions options{.date_order = std::string_view(date).starts_with("2/") ? TraceOptions::kMonthFirst : ""};
    EXPECT_THAT(Describe(Read(fmt::format("t,v\n\"{}\",1\n", date), options)), ElementsAre("2024-01-31T13:05:09Z 1"))
        << date;
  }
  EXPECT_THAT(Describe(Read("\"9/30/2024, 12:05:00.000 AM\",1\n\"30 Sept 2024, 12:05 pm\",2\n")),
              ElementsAre("2024-09-30T00:05:00Z 1", "2024-09-30T12:05:00Z 2"));
}

TEST(Trace, TheDateOrderSettlesWhatTheRowsDoNot) {
  EXPECT_THAT(Describe(Read("01/02/2024,1\n", {.date_order = "day-first"})), ElementsAre("2024-02-01T00:00:00Z 1"));
  EXPECT_THAT(Describe(Read("01/02/2024,1\n", {.date_order = "month-first"})), ElementsAre("2024-01-02T00:00:00Z 1"));
  EXPECT_THAT(RefusalOf([] { Read("01/13/2024,1\n", {.date_order = "day-first"}); }),
              HasSubstr(R"(:1: "01/13/2024" is not day-first; check --date-order)"));
}

TEST(Trace, AZonesAbbreviationMustBeThatOfTheTimezone) {
  const std::string text = "2024-11-03 01:30 CST,2\n2024-11-03 01:30 CDT,1\n";
  EXPECT_THAT(Describe(Read(text, {.timezone = "America/Chicago"})),
              ElementsAre("2024-11-03T06:30:00Z 1", "2024-11-03T07:30:00Z 2"));
  EXPECT_THAT(RefusalOf([&] { Read(text, {.timezone = "Europe/Paris"}); }), HasSubstr("is in CST"));
}

TEST(Trace, AQuerysOutputThatIsNoTraceIsNamedWithAnotherWay) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"data":{"result":[{"metric":{},"value":[1706706000,"1"]}]}})", "an instant query"},
      {"up => 1 @[1706706000]\n", "an instant query"},
      {R"({"data":{"result":[]}})", "with 0 series"},
      {R"([{"metric":{"a":"1"},"values":[]},{"metric":{"a":"2"},"values":[]}])", "with 2 series"},
      {"a =>\n1 @[1706706000]\nb =>\n1 @[1706706060]\n", "with 2 series"},
      {"a =>\n1 @[1706706000]\n2 @[17067", R"(:3: "2 @[17067" is not a sample as promtool prints it)"},
      {R"({"status":"error","errorType":"bad_data","error":"no step"})", R"(failed with "no step")"},
      {R"([{"metric":{},"values":[[17067)", "its JSON breaks at byte 30"},
      {R"({"panels":[]})", "is JSON, but not a reply of Prometheus's query_range"},
  };
  for (const auto& c : cases) {
    EXPECT_THAT(RefusalOf([&] { Read(c.first); }), testing::AllOf(HasSubstr(c.second), HasSubstr("--prometheus.url")));
  }
  EXPECT_THAT(RefusalOf([] { Read(R"([{"metric":{},"histograms":[]}])"); }), HasSubstr("histogram_count()"));
  EXPECT_THAT(RefusalOf([] { Read("a =>\n1 @[1706706000]\n", {.column = "a"}); }), HasSubstr("remove --column"));
}

TEST(Trace, EveryRowThatGivesNoSampleIsNoted) {
  EXPECT_THAT(Read("Shop\nt,v\n1706706000,1\n1706706060,\n1706706120,null\n1706706000,1\n").notes,
              ElementsAre("left out line 1: titles or headings", "left out 2 rows, from line 4: no value",
                          "left out line 6: the same time and value as another row"));
  EXPECT_THAT(Read("sep=;\nt;v\n1706706000;1\n").notes, ElementsAre());
}

TEST(Trace, AColumnIsChosenByHeadingOrPosition) {
  const std::string text = "t,cpu,Mem,x,x,idle\n1706706000,1,2,3,4,\n";
  EXPECT_EQ(Read(text).column, "cpu");
  EXPECT_EQ(Read(text, {.column = "mem"}).column, "Mem");
  EXPECT_EQ(Read(text, {.column = "mem"}).samples.front().value, 2);
  EXPECT_EQ(Read(text, {.column = "5"}).samples.front().value, 4);
  EXPECT_THAT(RefusalOf([&] { Read(text, {.column = "x"}); }), HasSubstr(":1: 2 columns are named \"x\""));
  EXPECT_THAT(RefusalOf([&] { Read(text, {.column = "disk"}); }), HasSubstr(R"(one of "cpu", "Mem")"));
  EXPECT_THAT(RefusalOf([&] { Read(text, {.column = "idle"}); }), HasSubstr("\"idle\" has no values"));
}

TEST(Trace, ASeriesThatBeginsLateIsStillTheFirst) {
  std::string text = "t,late,early\n";
  for (int i = 0; i < 500; ++i) text += fmt::format("{},{},1\n", 1706706000 + i * 60, i < 499 ? "" : "7");
  EXPECT_THAT(Describe(Read(text)), ElementsAre("2024-01-31T21:19:00Z 7"));
}

TEST(Trace, ALoadInBytesIsNotTakenForTheTime) {
  const Trace trace =
      Read("1500000000,1706706000\n1500300000,1706706060\n1500310000,1706706120\n1520000000,1706706180\n");
  EXPECT_EQ(Describe(trace).front(), "2024-01-31T13:00:00Z 1500000000");
}

TEST(Trace, TheTimezoneAppliesOnlyToTimesWithoutOne) {
  EXPECT_THAT(Describe(Read("2024-07-01 12:00,1\n2024-07-01 12:00Z,2\n1719838800,3\n", {.timezone = "Europe/Paris"})),
              ElementsAre("2024-07-01T10:00:00Z 1", "2024-07-01T12:00:00Z 2", "2024-07-01T13:00:00Z 3"));
  EXPECT_THAT(RefusalOf([] { Read("2024-07-01,1\n", {.timezone = "Paris"}); }), HasSubstr("is not a time zone"));
  EXPECT_THAT(RefusalOf([] { Read("2024-03-31 02:30,1\n", {.timezone = "Europe/Paris"}); }),
              HasSubstr(":1: clocks in Europe/Paris skipped"));
}

TEST(Trace, TheHourThatComesTwiceFollowsTheOrderOfTheRows) {
  std::vector<std::string> rows;
  std::vector<Trace::Sample> want;
  for (const char* clock : {"01:00", "01:30", "02:00", "02:30", "02:00", "02:30", "03:00", "03:30"}) {
    const int row = static_cast<int>(rows.size());
    rows.push_back(fmt::format("2024-10-27 {},{}\n", clock, row));
    want.push_back({ParseTime("2024-10-26T23:00:00Z") + row * 30min, 1.0 * row});
  }
  const TraceOptions paris{.timezone = "Europe/Paris"};
  EXPECT_EQ(Read(fmt::to_string(fmt::join(rows, "")), paris).samples, want);
  EXPECT_EQ(Read(fmt::to_string(fmt::join(rows.rbegin(), rows.rend(), "")), paris).samples, want);
}

TEST(Trace, InputPastTheLimitsIsRefused) {
  const ScratchFolder folder;
  const auto path = folder.Write("big.csv", "");
  std::filesystem::resize_file(path, kMaxTraceBytes + 1);
  EXPECT_THAT(RefusalOf([&] { ReadTrace(path); }), HasSubstr("over the limit"));
  EXPECT_THAT(RefusalOf([] { Read("1706706000" + std::string(1000, ',') + "1\n"); }), HasSubstr("over 1000 columns"));
}

}  // namespace
}  // namespace foresail
