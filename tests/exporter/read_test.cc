#include <gmock/gmock.h>
#include <protozero/pbf_builder.hpp>
#include <snappy.h>

#include <future>
#include <latch>
#include <random>

#include "exporter/read/reply.h"
#include "exporter/routes.h"
#include "remote_read/wire/read_reply.h"
#include "tests/exporter/text_of.h"

namespace foresail {
namespace {

using namespace std::chrono_literals;
using enum Matcher::Type;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::SizeIs;

constexpr double kStale = -1;

std::string Pack(const std::string& bytes) {
  std::string packed;
  snappy::Compress(bytes.data(), bytes.size(), &packed);
  return packed;
}

RawQuery Always(std::vector<Matcher> matchers = {}) {
  return {std::move(matchers), Timestamp::min(), Timestamp::max()};
}

std::string Request(const std::vector<RawQuery>& queries) { return EncodeReadRequest(queries); }

class RemoteRead : public testing::Test {
 protected:
  // Its forecast covers 600 s to 780 s.
  SeriesStatus& AddSeries(Labels labels) {
    return rule->series.emplace_back(
        SeriesStatus{.labels = std::move(labels), .forecast = Forecast{9, 1min, {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}}});
  }

  WebResponse Post(std::string body) { return routes.Handle({"POST", "/api/v1/read", "", std::move(body)}); }

  std::vector<RawSeries> Read(const std::string& request, std::size_t queries = 1) {
    const WebResponse response = Post(request);
    EXPECT_EQ(response.content_type, "application/x-protobuf") << TextOf(response.body);
    const std::string body = TextOf(response.body);
    std::string_view unread = body;
    std::vector<RawSeries> found;
    DecodeSamplesReply([&] { return std::exchange(unread, ""); }, queries,
                       [&](RawSeries& series) { found.push_back(series); });
    return found;
  }

  // The seconds and values of the only series' p90.
  std::vector<std::pair<double, double>> Points(Timestamp first = Timestamp::min(), Timestamp last = Timestamp::max()) {
    std::vector<std::pair<double, double>> points;
    for (const RawSeries& series : Read(Request({{{{kEqual, "bound", "p90"}}, first, last}}))) {
      for (const Sample& sample : series.samples) {
        points.emplace_back(UnixSeconds(sample.time), IsStaleMarker(sample.value) ? kStale : sample.value);
      }
    }
    return points;
  }

  void ExpectRefusal(std::string body, int status, const std::string& words) {
    const WebResponse response = Post(std::move(body));
    EXPECT_EQ(response.status, status) << words;
    EXPECT_THAT(TextOf(response.body), HasSubstr(words));
  }

  std::shared_ptr<RuleSnapshot> rule =
      std::make_shared<RuleSnapshot>(RuleSnapshot{.config = std::make_shared<RuleConfig>(RuleConfig{.name = "web"})});
  Timestamp now = Timestamp{630s} + kPresent;
  Routes routes{[this] { return Snapshot{.now = now, .rules = {rule}}; }, nullptr};
};

TEST_F(RemoteRead, StartsAtThePresentAndEndsWithAStaleMarker) {
  AddSeries({});
  EXPECT_THAT(Points(), ElementsAre(Pair(630, 2), Pair(660, 5), Pair(720, 8), Pair(780, kStale)));
  now = Timestamp{780s} + kPresent;
  EXPECT_THAT(Points(), IsEmpty());
}

TEST_F(RemoteRead, GoesOnWithTheOutlookInPointsUnderFiveMinutesApart) {
  AddSeries({}).outlook = std::make_shared<Outlook>(Outlook{0, 10min, {10, 25}, {0, 1, 2}});
  EXPECT_THAT(Points(), ElementsAre(Pair(630, 2), Pair(660, 5), Pair(720, 8), Pair(780, 20), Pair(1020, 20),
                                    Pair(1200, 50), Pair(1440, 50), Pair(1680, 50), Pair(1800, kStale)));
  EXPECT_THAT(Points(Timestamp{1700s}), ElementsAre(Pair(1700, 50), Pair(1800, kStale)));
}

TEST_F(RemoteRead, AnOutlookThatEndsSoonerAddsNothing) {
  AddSeries({}).outlook = std::make_shared<Outlook>(Outlook{0, 5min, {10}, {0, 1, 2}});
  EXPECT_THAT(Points(Timestamp{720s}), ElementsAre(Pair(720, 8), Pair(780, kStale)));
}

TEST_F(RemoteRead, KeepsToTheRangeWithBothEnds) {
  AddSeries({});
  EXPECT_THAT(Points(Timestamp{660s}, Timestamp{720s}), ElementsAre(Pair(660, 5), Pair(720, 8)));
  EXPECT_THAT(Points(Timestamp{0s}, Timestamp{629s}), IsEmpty());
  EXPECT_THAT(Points(Timestamp{781s}), IsEmpty());
  EXPECT_THAT(Points(Timestamp{720s}, Timestamp{660s}), IsEmpty());
}

TEST_F(RemoteRead, HasTheLabelsOfTheMetricsInOrder) {
  AddSeries({{"source", "kafka"}, {"job", "j"}});
  AddSeries({{"app", "warming"}}).forecast.reset();
  const std::vector<RawSeries> found = Read(Request({Always()}));
  ASSERT_THAT(found, SizeIs(3));
  EXPECT_EQ(found[2].labels.ToString(), R"({__name__="foresail_forecast", bound="p99", exported_job="j", )"
                                        R"(exported_source="kafka", rule="web", source="foresail"})");
}

TEST_F(RemoteRead, AppliesEveryTypeOfMatcher) {
  for (const char* app : {"shop", "cart", "shopping", ""}) AddSeries({{"app", app}});
  const struct {
    Matcher matcher;
    std::vector<std::string> apps;
  } cases[] = {
      {{kEqual, "app", "shop"}, {"shop"}},
      {{kEqual, "app", ""}, {""}},
      {{kNotEqual, "app", "shop"}, {"cart", "shopping", ""}},
      {{kRegex, "app", "shop|art"}, {"shop"}},
      {{kNotRegex, "app", "shop.*"}, {"cart", ""}},
      {{kRegex, "__name__", "foresail_.+"}, {"cart", "shop", "shopping", ""}},
      {{kEqual, "__name__", "up"}, {}},
      {{kNotEqual, "rule", "web"}, {}},
      {{kNotRegex, "source", "f.*"}, {}},
      {{kEqual, "cluster", "eu"}, {}},
  };
  for (const auto& [matcher, want] : cases) {
    std::vector<std::string> apps;
    for (const RawSeries& series : Read(Request({Always({matcher, {kEqual, "bound", "p50"}})}))) {
      apps.emplace_back(series.labels.Get("app"));
    }
    EXPECT_THAT(apps, ElementsAreArray(want)) << matcher.name() << " " << matcher.value();
  }
}

TEST_F(RemoteRead, AnswersEachQueryEvenIfEmpty) {
  AddSeries({});
  const RawQuery nothing = Always({{kEqual, "rule", "other"}});
  const std::vector<RawSeries> found = Read(Request({nothing, Always({{kEqual, "bound", "p50"}}), nothing}), 3);
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_EQ(found[0].query, 1);
}

TEST_F(RemoteRead, ListsSeriesWithOneSampleEach) {
  AddSeries({});
  std::string bytes;
  {
    protozero::pbf_builder<prompb::ReadRequest> request(bytes);
    protozero::pbf_builder<prompb::Query> query(request, prompb::ReadRequest::kQueries);
    query.add_int64(prompb::Query::kEndMs, 1'000'000);
    protozero::pbf_builder<prompb::ReadHints>(query, prompb::Query::kHints)
        .add_string(prompb::ReadHints::kFunc, "series");
  }
  const std::vector<RawSeries> found = Read(Pack(bytes));
  ASSERT_THAT(found, SizeIs(3));
  EXPECT_THAT(found[0].samples, SizeIs(1));
}

TEST_F(RemoteRead, RefusesABadRequestWithTheCause) {
  EXPECT_EQ(routes.Handle({"GET", "/api/v1/read"}).status, 405);
  ExpectRefusal("", 400, "not snappy");
  ExpectRefusal("plain text", 400, "not a whole snappy block");
  ExpectRefusal(Pack("\x0a\x7f"), 400, "protobuf is broken");
  ExpectRefusal(Pack("\x12\x01\x01"), 400, "only SAMPLES");
  ExpectRefusal(Pack("\x0a\x04\x1a\x02\x08\x04"), 400, "unknown type");
  ExpectRefusal(Pack("\x0a\x0a\x1a\x08\x08\x02\x12\x01x\x1a\x01("), 400, "the regex for x");
}

TEST_F(RemoteRead, SurvivesDamagedRequests) {
  AddSeries({{"app", "shop"}});
  const std::string packed = Request({Always({{kRegex, "app", "s.*"}, {kNotEqual, "bound", "p50"}})});
  std::string whole;
  ASSERT_TRUE(snappy::Uncompress(packed.data(), packed.size(), &whole));
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    std::string damaged = whole;
    for (int flips = 0; flips <= i % 3; ++flips) damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_THAT(Post(Pack(damaged)).status, testing::AnyOf(200, 400));
  }
}

TEST_F(RemoteRead, CapsTheRequest) {
  EXPECT_EQ(Post(Request(std::vector(kMaxReadQueries, Always()))).status, 200);
  ExpectRefusal(Request(std::vector(kMaxReadQueries + 1, Always())), 413, "over 16 queries");

  const RawQuery half = Always(std::vector(kMaxReadMatchers / 2, Matcher(kEqual, "a", "b")));
  EXPECT_EQ(Post(Request({half, half})).status, 200);
  ExpectRefusal(Request({half, half, Always({{kEqual, "a", "b"}})}), 413, "over 64 matchers");

  const std::string small_until_unpacked = Request({Always({{kEqual, "a", std::string(kMaxReadRequestBytes, 'x')}})});
  ASSERT_LT(small_until_unpacked.size(), kMaxReadRequestBytes / 10);
  ExpectRefusal(small_until_unpacked, 413, "256 KiB");
  ExpectRefusal(std::string(kMaxReadRequestBytes + 1, '\1'), 413, "256 KiB");
}

TEST_F(RemoteRead, CapsTheSamples) {
  AddSeries({}).forecast->bands.resize(kMaxReadSamples / 2);
  EXPECT_EQ(Post(Request({Always({{kEqual, "bound", "p50"}})})).status, 200);
  ExpectRefusal(Request({Always()}), 413, "over 1000000 samples");
}

TEST_F(RemoteRead, CapsTheSeries) {
  for (std::size_t i = 0; i <= kMaxReadSeries / kBounds.size(); ++i) AddSeries({{"app", std::to_string(i)}});
  EXPECT_THAT(Read(Request({Always({{kEqual, "app", "7"}})})), SizeIs(3));
  ExpectRefusal(Request({Always()}), 413, "over 100000 series");
}

TEST(RemoteReadUnderLoad, RefusesWithoutWaitingAndRecovers) {
  std::latch all_inside(ReadEndpoint::kMostAtOnce);
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  ReadEndpoint endpoint([&] {
    if (!all_inside.try_wait()) all_inside.count_down();
    released.wait();
    return Snapshot{};
  });
  const auto read = [&] { return endpoint.Handle({"POST", "/api/v1/read", "", Request({Always()})}).status; };
  std::array<std::future<int>, ReadEndpoint::kMostAtOnce> slow;
  for (auto& one : slow) one = std::async(std::launch::async, read);
  all_inside.wait();
  EXPECT_EQ(read(), 503);
  release.set_value();
  for (auto& one : slow) EXPECT_EQ(one.get(), 200);
  EXPECT_EQ(read(), 200);
}

}  // namespace
}  // namespace foresail
