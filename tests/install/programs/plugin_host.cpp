void scan_on_each_kind_of_device();  // plugin.cpp

int main() { scan_on_each_kind_of_device(); }
