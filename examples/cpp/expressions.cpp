// Logs each change in how someone seems to feel.
// Given a name, it also asks the node to remember the first stranger who attends.

#include <memory>
#include <string>
#include <utility>

#include <affect_msgs/msg/event.hpp>
#include <affect_msgs/srv/remember.hpp>
#include <rclcpp/rclcpp.hpp>

using affect_msgs::msg::Event;
using affect_msgs::srv::Remember;

class Expressions : public rclcpp::Node
{
public:
  explicit Expressions(std::string newcomer)
  : Node("expressions"), newcomer_(std::move(newcomer))
  {
    remember_ = create_client<Remember>("affect/remember");
    events_ = create_subscription<Event>(
      "affect/typed/events", 100, [this](const Event & event) {on_event(event);});
  }

private:
  void on_event(const Event & event)
  {
    const auto & who = event.name.empty() ? event.id : event.name;
    if (event.event == Event::EMOTION) {
      RCLCPP_INFO(get_logger(), "%s seems %s", who.c_str(), event.emotion.c_str());
    } else if (event.event == Event::ATTENDING && event.name.empty() && !newcomer_.empty()) {
      remember(event.id);
    }
  }

  void remember(const std::string & id)
  {
    auto request = std::make_shared<Remember::Request>();
    request->name = newcomer_;
    request->person = id;
    remember_->async_send_request(
      request, [this](rclcpp::Client<Remember>::SharedFuture future) {
        const auto response = future.get();
        RCLCPP_INFO(get_logger(), "%s", response->message.c_str());
        if (response->success) {
          newcomer_.clear();
        }
      });
  }

  std::string newcomer_;
  rclcpp::Client<Remember>::SharedPtr remember_;
  rclcpp::Subscription<Event>::SharedPtr events_;
};

int main(int argc, char ** argv)
{
  const auto arguments = rclcpp::init_and_remove_ros_arguments(argc, argv);
  rclcpp::spin(std::make_shared<Expressions>(arguments.size() > 1 ? arguments[1] : ""));
  rclcpp::shutdown();
}
